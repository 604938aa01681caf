#include "engine/graph/run.h"

#include "engine/schedule/task_scope.h"

namespace nvcc_lite {
namespace {

Result<StepResult> run_node(const Node& node, StepRunner& steps, const Results& results,
                            const Pace& pace) {
  for (const NodeId need : node.needs) {
    TRY(results.await(need));
  }
  if (pace.stop.stop_requested()) {
    throw Cancelled();
  }
  return node.work(steps, results, pace);
}

} // namespace

GraphOutcome run(const Graph& graph, StepRunner& steps, const Judge& accepts) {
  const std::vector<double> seconds_after = seconds_after_each(graph, [&](const Node& node) {
    return steps.expected_seconds(node.label, node.guessed_seconds);
  });
  Results results(graph.nodes.size());
  Diagnostics said;
  std::optional<NodeId> stopper;
  {
    TaskScope tasks(steps.stop());
    for (NodeId id = 0; id < graph.nodes.size(); ++id) {
      tasks.start([&, id, pace = Pace{tasks.stop(), seconds_after[id]}] {
        results.fill(id, [&] { return run_node(graph.nodes[id], steps, results, pace); });
      });
    }
    for (const NodeId id : graph.in_order()) {
      const Result<StepResult>& result = results.await(id);
      if (!accepts(id, results) || !result) {
        stopper = id;
        break;
      }
      said += result->diagnostics;
    }
  }
  return {std::move(results), std::move(said), stopper};
}

} // namespace nvcc_lite
