// The daemon's part of `nvcc-lite doctor`.
#pragma once

#include "compilers/compile.h"
#include "store/remote/pool.h"

namespace nvcc_lite {

std::vector<Finding> examine(const Workshop& shop, RemotePool& remotes);

} // namespace nvcc_lite
