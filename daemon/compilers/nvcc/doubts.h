// Judges each node's result: does it show that the strategy was too bold?
#pragma once

#include "compilers/nvcc/graph.h"

namespace nvcc_lite {

// Every node before `node` in order has succeeded. `node` itself may have failed.
std::optional<Doubt> judge(const Unit& unit, const Strategy& how, const Texts& texts,
                           const UnitGraph& laid, const Results& results, NodeId node);

// What the call fails with, when `node` has failed after the others have `said` this.
Failure failure_of(const UnitGraph& laid, const Results& results, NodeId node, Diagnostics said);

} // namespace nvcc_lite
