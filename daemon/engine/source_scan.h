// What the text of one source file says about the other files that a compile may look for.
//
// The scan reads every branch of every conditional, so it finds more than any one compile does.
#pragma once

#include "base/digest.h"

#include <vector>

namespace nvcc_lite {

struct HeaderName {
  std::string name;
  bool quoted = false; // Also looked for beside the file that names it.

  bool operator==(const HeaderName&) const = default;
};

struct SourceScan {
  std::vector<HeaderName> headers; // From #include and __has_include.
  bool computed_include = false;   // #include MACRO
  bool untracked_lookup = false;   // __has_include(MACRO), or a directive that embeds a file.
  bool mentions_clock = false;     // __DATE__, __TIME__ or __TIMESTAMP__

  // The lines outside directives with their columns, without blank lines, and without comments
  // other than those that mark a fall-through. Warnings and debug information depend on these.
  Digest code;
};

SourceScan scan_source(std::string text);

} // namespace nvcc_lite
