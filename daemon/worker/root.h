// What the program on a worker and the library that it preloads agree on.
#pragma once

namespace nvcc_lite::job {

// Both hold real paths on the worker.
inline constexpr const char* root_variable = "NVCC_LITE_ROOT";
inline constexpr const char* loader_variable = "NVCC_LITE_LOADER";

// The tools append to this descriptor the paths at which they found nothing.
inline constexpr int missed_fd = 8;

} // namespace nvcc_lite::job
