// The work of one call as a value: nodes that say what they need, and how to get their result.
#pragma once

#include "engine/results/step_runner.h"

#include <future>

namespace nvcc_lite {

using NodeId = std::size_t; // An index into Graph::nodes.

// The results of a graph's nodes, as they come in. Any thread may read them.
class Results {
public:
  explicit Results(std::size_t count);

  // Waits for the node to end. Rethrows what it threw.
  const Result<StepResult>& await(NodeId node) const { return futures_.at(node).get(); }
  // For a node that has succeeded.
  const StepResult& operator[](NodeId node) const;

  // Runs `work`, and makes what it gives or throws the node's result.
  void fill(NodeId node, const std::function<Result<StepResult>()>& work);

private:
  std::vector<std::promise<Result<StepResult>>> promises_;
  std::vector<std::shared_future<Result<StepResult>>> futures_;
};

struct Node {
  using Work = std::function<Result<StepResult>(StepRunner&, const Results&, const Pace&)>;

  StepLabel label{};
  // Where the real compiler would run it. Diagnostics and failures are taken in this order, and
  // those of nodes with equal orders in the order of their ids.
  unsigned order = 0;
  std::vector<NodeId> needs{}; // Each comes before it, by id and by order.
  double guessed_seconds = 0;  // Its cost, if the unit has no history.
  Work work{};                 // Called once all that it needs has succeeded.
};

struct Graph {
  std::vector<Node> nodes{};

  NodeId add(Node node);
  std::vector<NodeId> in_order() const;
};

// For each node, the length of the longest chain of nodes that waits for it.
std::vector<double> seconds_after_each(const Graph& graph,
                                       const std::function<double(const Node&)>& seconds_of);

} // namespace nvcc_lite
