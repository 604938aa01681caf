// Runs a call that links its sources, or names several, as one cached compile for each source.
#pragma once

#include "common/protocol/protocol.h"

#include <functional>

namespace nvcc_lite {

struct PartRunners {
  // Writes the outputs and gives the diagnostics. Nothing, unless it succeeded through the cache.
  std::function<std::optional<Reply>(const Words&)> compile;
  std::function<int(const Words&)> link; // May replace the process.
};

// Returns the exit status. Returns nothing, and has printed nothing, if the real compiler has to
// run the whole call: only that gives its messages in its own order.
std::optional<int> run_parts(CallParts parts, const PartRunners& run);

} // namespace nvcc_lite
