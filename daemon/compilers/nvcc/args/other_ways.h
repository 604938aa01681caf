// What can be done with an nvcc call that is no plain compile of one CUDA source.
#pragma once

#include "compilers/nvcc/args/command.h"
#include "compilers/shared/driver.h"

namespace nvcc_lite {

std::optional<WholeCall> whole_nvcc_call(const Invocation& call, const NvccCommand& command);

// For a call that links its sources, or names several.
std::optional<CallParts> split_nvcc_call(const Invocation& call, const NvccCommand& command);

} // namespace nvcc_lite
