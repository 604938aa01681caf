// Says why a unit missed, by comparing it with its last compile to the same output.
#pragma once

#include "engine/job.h"

namespace nvcc_lite {

void note_last_compile(Job& job, const Key& command, const Key& variant, const Digest& state,
                       const Roots& roots);

// `inputs_known` tells that some stored state matched, and only its result was lacking.
Words causes_of_miss(Job& job, const Key& command, const Key& variant, bool inputs_known);

} // namespace nvcc_lite
