// Caches a call that cannot be taken apart. The real compiler runs it as it is, and is watched. The
// result is every file that it wrote. The inputs are every file and variable that it asked for.
#pragma once

#include "compilers/shared/driver.h"

namespace nvcc_lite {

// `why` is what kept the call from being taken apart.
std::unique_ptr<Driver> make_whole_call_driver(const CacheUse& use, StepRunner& steps,
                                               InputLog& inputs, Trace& trace, WholeCall call,
                                               Failure why);

// The caller's arguments, with base_dir applied to those that end in one of `paths`.
Words arguments_below_base(const Invocation& call, const Words& paths);

} // namespace nvcc_lite
