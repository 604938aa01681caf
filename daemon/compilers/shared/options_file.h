// Splitting text into words as the shell and the compilers do, and the limits on options files.
#pragma once

#include "base/result.h"
#include "common/util/environment.h"

namespace nvcc_lite {

inline constexpr std::size_t max_options_file_bytes = 4 << 20;
inline constexpr unsigned max_options_files = 64; // In one call, however they nest.

// One line of shell with nothing but words, quotes and $VARIABLES. Returns nothing for any other
// syntax, since only a real shell could give it a meaning.
std::optional<Words> split_shell(std::string_view line, const Environment& environment);

// The words of gcc's @file. Returns nothing where gcc and clang would differ.
std::optional<Words> split_response_file(std::string_view text);

// The words of nvcc's options file: only double quotes group them.
std::optional<Words> split_nvcc_options(std::string_view text);

// The words of NVCC_APPEND_FLAGS: only spaces part them, and double quotes stay in them.
std::optional<Words> split_nvcc_variable(std::string_view text);

// Reads the options files of one call, within the limits.
class OptionsFiles {
public:
  explicit OptionsFiles(std::string folder) : folder_(std::move(folder)) {}

  Result<std::string> read(const std::string& name);

private:
  std::string folder_;
  unsigned count_ = 0;
};

} // namespace nvcc_lite
