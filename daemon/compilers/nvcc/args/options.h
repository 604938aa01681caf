// The options of nvcc that are known, and what each means for caching.
#pragma once

#include "common/stats/record.h"

#include <span>

namespace nvcc_lite {

enum class NvccEffect : std::uint8_t {
  plain,      // Enters the key as it is.
  host_flags, // -Xcompiler
  folders,
  headers,
  archs,
  language,
  compile, // Names what is to be made.
  output,
  output_folder,
  dependencies,
  depfile,
  target,
  options_file,
  unkeyed, // Changes how nvcc works, and not what it makes.
  opaque,  // It reads other files, or is not known. Only the whole call is cached.
  refused,
  input,
};

enum class Arity : std::uint8_t { none, one };

struct NvccOption {
  std::string_view long_name;  // After "--"
  std::string_view short_name; // After "-". One letter may be followed by its value at once.
  Arity arity = Arity::none;
  NvccEffect effect = NvccEffect::plain;
  Bypass reason = Bypass::unknown_flag; // For a refused one.
};

std::span<const NvccOption> nvcc_options(); // For the tests of the table.

struct OptionMatch {
  const NvccOption* option = nullptr;
  std::optional<std::string> value{}; // If it is in the same word.
};

OptionMatch match_nvcc_option(std::string_view word);

} // namespace nvcc_lite
