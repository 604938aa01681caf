// Splitting text into words as the shell and the compilers do, and the limits on options files.
#pragma once

#include "common/environment.h"
#include "engine/refusal.h"

namespace nvcc_lite {

inline constexpr std::size_t max_options_file_bytes = 4 << 20;
inline constexpr unsigned max_options_files = 64; // In one call, however they nest.

// One line of shell with nothing but words, quotes and $VARIABLES. Returns nothing for any other
// syntax, since only a real shell could give it a meaning.
std::optional<Words> split_shell(std::string_view line, const Environment& environment);

// The words of gcc's @file. Returns nothing where gcc and clang would differ.
std::optional<Words> split_response_file(std::string_view text);

// Reads the options files of one call, within the limits.
class OptionsFiles {
public:
  explicit OptionsFiles(std::string folder) : folder_(std::move(folder)) {}

  Expected<std::string> read(const std::string& name);

private:
  std::string folder_;
  unsigned count_ = 0;
};

} // namespace nvcc_lite
