// Caches a gcc or clang compile: the whole result, and behind it the preprocessed text.
#pragma once

#include "compilers/shared/driver.h"
#include "compilers/shared/prober.h"

namespace nvcc_lite {

std::unique_ptr<Driver> make_gcc_driver(const CacheUse& use, StepRunner& steps, InputLog& inputs,
                                        Prober& prober, Outlines& outlines);

} // namespace nvcc_lite
