// The direct route for a kernel-free unit: the host compiler gets nvcc's own host text.
//
// That the host compiler accepts the text proves nothing, so the route is left at any sign that
// nvcc would have done otherwise: a test of the arch, a call of a device function, a diagnostic,
// or a symbol that only nvcc would have defined.
#pragma once

#include "compilers/nvcc/pass.h"

namespace nvcc_lite {

struct DirectResult {
  std::optional<CachedStep> object{}; // With the output "object.o".
  std::string obstacle{};             // Otherwise, what stands in the way.
};

DirectResult compile_directly(const Unit& unit, Pass& host_pass);

} // namespace nvcc_lite
