// Caches a gcc or clang compile: the whole result, and behind it the preprocessed text.
#pragma once

#include "engine/job.h"

namespace nvcc_lite {

// `otherwise` is the reply that a refusal leads to.
Expected<Reply> compile_with_gcc(Job& job, Reply& otherwise);

} // namespace nvcc_lite
