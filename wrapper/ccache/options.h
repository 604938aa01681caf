// The table of ccache's settings, and the native setting that each one stands for.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace nvcc_lite::ccache {

// The release whose interface this folder follows.
inline constexpr std::string_view interface_version = "4.14";

enum class ValueKind : std::uint8_t { text, boolean, number };

// Where a ccache.conf that is found above the working folder may set it.
enum class Trust : std::uint8_t { anywhere, safe_dirs, never };

struct Option {
  std::string_view key;
  std::string_view variable; // Without "CCACHE_".
  ValueKind kind;
  Trust trust;
  std::string_view native; // Empty if no native setting stands for it.
  std::string_view default_value{};
};

// In the order of their keys.
std::span<const Option> options();

// Both also know the names that older releases used.
const Option* find_option(std::string_view key);
const Option* find_option_by_variable(std::string_view variable);

} // namespace nvcc_lite::ccache
