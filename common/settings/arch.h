// GPU architectures, and the user's choice of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace nvcc_lite {

struct Arch {
  enum class Suffix : std::uint8_t { none, family, specific }; // "", "f", "a"

  unsigned number = 0; // 86 for sm_86
  Suffix suffix = Suffix::none;
  bool with_ptx = false; // Only in a choice: keep PTX too, for the GPUs that come later.

  // Accepts 86, 8.6, sm_90a, compute_100f and lto_80, in any letter case.
  static std::optional<Arch> parse(std::string_view text);

  unsigned major_version() const { return number / 10; }
  std::string name() const; // "90a"

  bool operator==(const Arch&) const = default;
  static auto fields(auto& self) { return std::tie(self.number, self.suffix, self.with_ptx); }
};

// The GPUs that a build must run on. With no target, nothing is trimmed.
struct ArchChoice {
  std::vector<Arch> listed{};
  bool detected = false;
  bool oldest = false;

  // Throws std::invalid_argument naming the word that it cannot read.
  static ArchChoice parse(std::string_view text);

  bool trims() const { return detected || oldest || !listed.empty(); }
  std::string text() const;

  static auto fields(auto& self) { return std::tie(self.listed, self.detected, self.oldest); }
};

} // namespace nvcc_lite
