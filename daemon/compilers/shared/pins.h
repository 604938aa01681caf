// Where a result depends on more than the files that were read: on the clock, or on the path of a
// checkout.
#pragma once

#include "compilers/shared/outlines.h"
#include "engine/inputs/input_state.h"
#include "source/preprocessed.h"

#include <set>

namespace nvcc_lite {

// What the preprocessed texts of a unit showed.
struct TextEvidence {
  std::set<std::string> files{}; // Those that were read.
  std::set<std::uint32_t> roots_in_tokens{};
  bool shows_clock = false;
  Words macros{}; // From the command line.
  // The folders and files that the compiler finds without the command line.
  Words installed_paths{};

  void add(const TextSummary& text, const std::vector<std::uint32_t>& roots);
};

// The roots whose paths cannot be exchanged for another checkout's. Fails where the result may
// differ though no file does.
Result<std::vector<Pin>> pins_for(const TextEvidence& evidence, const Roots& roots,
                                  const std::string& folder, Outlines& outlines);

} // namespace nvcc_lite
