// Runs a graph's nodes side by side, and takes their results as if they had run one by one.
//
// So a caller sees what the real compiler would show. Say that ptxas for sm_80 fails after ten
// seconds, and the host compile after one. The run waits for ptxas, which comes first in order, and
// ends with its error. Nothing that a later node said is shown.
#pragma once

#include "engine/graph/graph.h"

namespace nvcc_lite {

struct GraphOutcome {
  Results results;
  Diagnostics said{};              // By the nodes before the one that ended the run, or by all.
  std::optional<NodeId> stopper{}; // The node that failed, or that the judge did not accept.
};

// Sees each node's result in order. If it returns false, the run ends there.
using Judge = std::function<bool(NodeId, const Results&)>;

// Nodes that still run when it ends are cancelled. Throws Cancelled.
GraphOutcome run(const Graph& graph, StepRunner& steps, const Judge& accepts);

} // namespace nvcc_lite
