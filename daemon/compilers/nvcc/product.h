// Puts a unit's whole result together, from the results of its graph.
#pragma once

#include "compilers/nvcc/graph.h"
#include "compilers/shared/driver.h"

namespace nvcc_lite {

// The files that the passes read, as nvcc lists them. Every pass has to have succeeded.
Words dependencies_of(const Plan& plan, const Texts& texts, bool with_system_headers);

// It still lacks the dependencies, and the archs that were trimmed.
Built product_of(const Unit& unit, const Strategy& how, const Texts& texts, const UnitGraph& laid,
                 const Results& results, Diagnostics said);

} // namespace nvcc_lite
