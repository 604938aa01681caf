// Tells `explain` and `report` of a unit's kernels: the largest, and those whose machine code is
// not what the unit's last build gave. Nothing here bears on a result.
#pragma once

#include "engine/step/trace.h"
#include "store/cache.h"

namespace nvcc_lite {

// `output` is an object, a fatbin or a cubin; any other has no kernels.
void note_kernels(std::string_view output, const Makeup& makeup, const Cache& cache, Trace& trace);

} // namespace nvcc_lite
