// What one source file holds besides the tokens that a preprocessor makes of it.
//
// It covers every branch of every conditional. No input of a compile is learned from it: it only
// tells where a short cut is safe.
#pragma once

#include "base/digest.h"
#include "common/util/text.h"

#include <span>

namespace nvcc_lite {

using NameHash = std::uint32_t;
NameHash hash_name(std::string_view identifier);

struct Outline {
  struct Macro {
    NameHash name = 0;
    Digest text{}; // Of the #define or #undef.
    std::vector<NameHash> body{};
  };

  // What can reach a warning: the lines of code with their columns, the directives other than
  // #include and #define, comments that mark a fall-through, and lines that break an indentation.
  Digest code{};
  std::vector<NameHash> names{}; // Sorted. All that stand outside #define lines.
  std::vector<Macro> macros{};
  std::string paths{}; // The directives that hold a slash.

  bool computes_includes = false;
  bool reads_clock = false;    // __DATE__ and its kin.
  bool compares_times = false; // #pragma GCC dependency
  bool changes_target = false; // #pragma GCC target, which defines macros only in a real compile.
};

Outline outline_of(std::string_view text);

// A digest of the definitions of those macros that the files use, directly or through others.
Digest digest_of_used_macros(std::span<const Outline* const> files);

} // namespace nvcc_lite
