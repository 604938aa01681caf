// The GPUs of this machine, from NVML, which is loaded only when they are asked for.
#pragma once

#include "common/arch.h"

namespace nvcc_lite {

// Empty with no driver, and on any error. Asked once in a daemon's life.
const std::vector<Arch>& detected_gpus();

} // namespace nvcc_lite
