// Short cut: a unit with no device code runs no device step, and carries no fatbin.
//
// A file that only calls cuBLAS still costs nvcc a run of cicc and ptxas for each arch, to emit
// nothing. Plain g++ cannot take it either: headers would choose other code without __CUDACC__, and
// rsqrt would be undefined. So it goes through cudafe++ and the host compiler, on this evidence:
//
//   1. No pass has a sign of device code outside the toolkit's headers.
//   2. Outside those and the compiler's own headers, every pass has the same tokens.
//   3. cudafe++ is silent, when it is told to give the two warnings that it otherwise leaves to
//      cicc. It is the same front end on the same code, so cicc would be silent too.
#pragma once

#include "compilers/nvcc/text.h"

namespace nvcc_lite {

// What in the settings, the flags or the host's text calls for the device steps.
std::optional<std::string> kernel_free_obstacle(const Unit& unit, const Text& host);
// The same for a device's text.
std::optional<std::string> obstacle_in_device_text(const Text& device, const Text& host);

// Adds the flag for those two warnings.
ToolCall with_warnings_of_cicc(ToolCall cudafe);
// Whether a run with that flag has shown all that cudafe++ and cicc would.
bool speaks_for_cicc(const Result<StepResult>& cudafe);

} // namespace nvcc_lite
