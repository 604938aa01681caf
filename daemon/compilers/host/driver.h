// Caches a gcc or clang compile: the whole result, and behind it the preprocessed text.
#pragma once

#include "compilers/shared/driver.h"

namespace nvcc_lite {

std::unique_ptr<Driver> make_gcc_driver(const Workshop& shop);

} // namespace nvcc_lite
