// Caches an nvcc compile: the whole result, and behind it each step of nvcc's plan.
#pragma once

#include "compilers/shared/driver.h"

namespace nvcc_lite {

std::unique_ptr<Driver> make_nvcc_driver(const Workshop& shop);

} // namespace nvcc_lite
