// Build recorders and sandboxes that watch a compiler through a preloaded library: bear, and
// Yocto's pseudo. They have to see the caller's own command, and not the daemon's steps.
#pragma once

#include "common/util/environment.h"

namespace nvcc_lite {

inline bool preloads_recorder(const Environment& environment) {
  return contains_any(environment.get("LD_PRELOAD"), {"libexec.so", "libear", "pseudo"});
}

} // namespace nvcc_lite
