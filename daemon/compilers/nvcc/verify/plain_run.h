// How plain nvcc is run for `verify`, and how its output is compared with ours.
#pragma once

#include "compilers/nvcc/args/command.h"
#include "compilers/shared/verify.h"

namespace nvcc_lite {

// Returns nothing if the command's outputs cannot be redirected. `ours` has to outlast the result.
std::optional<PlainRun> plain_nvcc_run(const Invocation& call, NvccCommand command,
                                       const Product& ours);

} // namespace nvcc_lite
