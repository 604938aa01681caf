#include "engine/graph/graph.h"

#include "base/assert.h"

#include <numeric>

namespace nvcc_lite {

Results::Results(std::size_t count) : promises_(count) {
  for (auto& promise : promises_) {
    futures_.push_back(promise.get_future().share());
  }
}

const StepResult& Results::operator[](NodeId node) const {
  const Result<StepResult>& result = await(node);
  ASSERT(result);
  return *result;
}

void Results::fill(NodeId node, const std::function<Result<StepResult>()>& work) {
  try {
    promises_.at(node).set_value(work());
  } catch (...) {
    promises_.at(node).set_exception(std::current_exception());
  }
}

NodeId Graph::add(Node node) {
  for (const NodeId need : node.needs) {
    ASSERT(need < nodes.size() && nodes[need].order <= node.order);
  }
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

std::vector<NodeId> Graph::in_order() const {
  std::vector<NodeId> ids(nodes.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::stable_sort(ids, {}, [this](NodeId id) { return nodes[id].order; });
  return ids;
}

std::vector<double> seconds_after_each(const Graph& graph,
                                       const std::function<double(const Node&)>& seconds_of) {
  std::vector<double> after(graph.nodes.size());
  // Whatever waits for a node has a higher id, and so has had its turn.
  for (NodeId id = graph.nodes.size(); id-- > 0;) {
    const Node& node = graph.nodes[id];
    for (const NodeId need : node.needs) {
      after[need] = std::max(after[need], seconds_of(node) + after[id]);
    }
  }
  return after;
}

} // namespace nvcc_lite
