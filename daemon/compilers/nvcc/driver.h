// Caches an nvcc compile: the whole result, and behind it each step of nvcc's plan.
#pragma once

#include "compilers/nvcc/plan/gpus.h"
#include "compilers/nvcc/self_checks.h"
#include "compilers/nvcc/shortcuts/precompile/shelf.h"
#include "compilers/shared/driver.h"

namespace nvcc_lite {

// What the daemon remembers from one call of nvcc to the next.
struct NvccMemory {
  Memo<Detection> gpus{16};
  SelfChecks::Verdicts self_checks{256};
  HeaderShelf headers;
};

std::unique_ptr<Driver> make_nvcc_driver(const CacheUse& use, StepRunner& steps, InputLog& inputs,
                                         Trace& trace, Prober& prober, NvccMemory& memory);

} // namespace nvcc_lite
