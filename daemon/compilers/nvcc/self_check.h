// Small trials of the undocumented behaviour that the cut-offs lean on. Each runs once for a
// toolkit, when it is first needed, and a pass is stored in the cache.
#pragma once

#include "compilers/nvcc/toolkit.h"

namespace nvcc_lite {

enum class SelfCheck : std::uint8_t {
  positions,   // Moved lines and another file name leave the PTX alone; equal PTX gives one cubin.
  front_end,   // `cicc -lto -O0` writes the same stub as a full run.
  fingerprint, // It ignores host code, and sees attributes and pragmas.
  seed,        // The front end takes --frandom-seed.
};

bool passes(SelfCheck check, Job& job, const Toolkit& toolkit, const Plan& plan);

} // namespace nvcc_lite
