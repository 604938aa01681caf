// The short cuts, each of which can be turned off by itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nvcc_lite {

enum class Shortcut : std::uint8_t {
  positions,   // Keys leave out line numbers and file names, where those reach no output.
  fingerprint, // PTX is reused if cicc's front end finds the same device code.
  splice,      // The host side is compiled without the fatbin, which is put in afterwards.
  kernel_free, // A unit with no device code runs no device step.
  shared_id,   // The module id is free of the checkout's path.
  early_cicc,  // cicc starts beside cudafe++, with the module id from last time.
  recall,      // The preprocessor does not run again when only the archs setting has changed.
  parking,     // A front end resumes from a process that has read the start of its text.
  precompile,  // The host compiler gets the start of its text as a precompiled header.
  huge_pages,  // The tools keep their heaps in transparent huge pages.
};

using Shortcuts = std::vector<Shortcut>;

std::string_view name_of(Shortcut shortcut);

// Names that are separated by commas or spaces, or "all". Throws std::invalid_argument.
Shortcuts parse_shortcuts(std::string_view text);
std::string format_shortcuts(const Shortcuts& shortcuts);

} // namespace nvcc_lite
