// What can be done with a gcc or clang call that is no plain compile of one C or C++ source.
#pragma once

#include "compilers/host/command.h"

namespace nvcc_lite {

std::optional<WholeCall> whole_gcc_call(const Invocation& call, const GccCommand& command,
                                        Bypass reason);

// For a call that links its sources, or names several.
std::optional<CallParts> split_gcc_call(const Invocation& call, const GccCommand& command);

} // namespace nvcc_lite
