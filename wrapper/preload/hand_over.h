// What the shim and its preloaded library agree on.
#pragma once

namespace nvcc_lite {

// Holds the shim's path. The shim removes it, so the real compiler is not handed over again.
inline constexpr const char* run_variable = "NVCC_LITE_RUN";
// The path of a wrapper that has a compiler's name, and has been to the shim already.
inline constexpr const char* exempt_variable = "NVCC_LITE_EXEMPT";

// Without it, a program that is built with AddressSanitizer refuses to start behind any preloaded
// library. The library gives it as a default, and ASAN_OPTIONS has it for a program that has
// defaults of its own.
inline constexpr const char* asan_option = "verify_asan_link_order=0";

} // namespace nvcc_lite
