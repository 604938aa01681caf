// What `nvcc-lite run` and its preloaded library agree on.
#pragma once

namespace nvcc_lite {

// Holds the shim's path. The shim removes it, so the real compiler is not handed over again.
inline constexpr const char* run_variable = "NVCC_LITE_RUN";

} // namespace nvcc_lite
