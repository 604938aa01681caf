// Caches an nvcc compile: the whole result, and behind it each step of nvcc's plan.
#pragma once

#include "engine/job.h"

namespace nvcc_lite {

// `otherwise` is the reply that a refusal leads to.
Expected<Reply> compile_with_nvcc(Job& job, Reply& otherwise);

} // namespace nvcc_lite
