// The flags of gcc and clang that are known, and what each does to a compile.
#pragma once

#include "base/result.h"

#include <span>

namespace nvcc_lite {

// Those after `opaque` say what the call does, and with which files.
enum class HostEffect : std::uint8_t {
  plain,     // Shapes the code or the diagnostics, from the tokens alone.
  positions, // Lets lines, columns and paths reach the object.
  macro,     // Acts only through the preprocessed text, as the next two do.
  search_folder,
  forced_header,
  opaque, // It may read or write other files, or is not known. Only the whole call is cached.
  compile,
  language,
  output,
  dependencies, // -MD, -MMD and -MP
  depfile,
  target,
  quoted_target,
  input,
};

struct HostFlag {
  HostEffect effect = HostEffect::plain;
  std::string name{};  // The whole word, unless the flag takes a value.
  std::string value{}; // Also an input's name.

  Words words() const;
};

using HostFlags = std::vector<HostFlag>;

struct HostFlagRow {
  std::string_view name;
  HostEffect effect;
};

// The flags that take a value, joined or in the next word. No name starts with an earlier one.
std::span<const HostFlagRow> host_flags_with_values(); // For the tests of the table.

Result<HostFlags> read_host_flags(const Words& arguments);

Words all_words(const HostFlags& flags);
Words words_of(const HostFlags& flags, std::initializer_list<HostEffect> effects);
Words values_of(const HostFlags& flags, HostEffect effect);
// Fails for the first flag that is opaque.
Status check_understood(const HostFlags& flags);
bool has_flag(const HostFlags& flags, std::initializer_list<std::string_view> prefixes);

} // namespace nvcc_lite
