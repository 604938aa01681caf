// Running a graph: order, priorities and cancellation.
#include "engine/graph/run.h"
#include "tests/engine/one_call.h"
#include "tests/engine/scripted_executor.h"

#include <latch>

namespace nvcc_lite::testing {
namespace {

Node node(unsigned order, std::vector<NodeId> needs, Node::Work work, double seconds = 0) {
  return {{}, order, std::move(needs), seconds, std::move(work)};
}

Node::Work saying(const std::string& words) {
  return [words](StepRunner&, const Results&, const Pace&) -> Result<StepResult> {
    return StepResult{{"", words}};
  };
}

class Graphs : public ::testing::Test {
protected:
  GraphOutcome run_all() {
    return run(graph, call.steps, [](NodeId, const Results&) { return true; });
  }

  Lasting lasting;
  ScriptedExecutor executor;
  OneCall call{lasting, executor};
  Graph graph;
};

TEST_F(Graphs, ALaterNodeMayEndFirstAndIsStillHeardLast) {
  std::latch later_has_ended(1);
  graph.add(node(2, {}, [&](StepRunner&, const Results&, const Pace&) -> Result<StepResult> {
    later_has_ended.count_down();
    return StepResult{{"", "later"}};
  }));
  graph.add(node(1, {}, [&](StepRunner&, const Results&, const Pace&) -> Result<StepResult> {
    later_has_ended.wait();
    return StepResult{{"", "earlier "}};
  }));
  const GraphOutcome outcome = run_all();
  EXPECT_EQ(outcome.said.err, "earlier later");
  EXPECT_FALSE(outcome.stopper);
}

TEST_F(Graphs, AFailureCancelsWhatRunsAndSkipsWhatNeedsIt) {
  graph.add(node(1, {}, saying("before")));
  const NodeId failing =
      graph.add(node(2, {}, [](StepRunner&, const Results&, const Pace&) -> Result<StepResult> {
        return Failure{Bypass::compile_failed};
      }));
  graph.add(node(3, {}, [](StepRunner&, const Results&, const Pace& pace) -> Result<StepResult> {
    EXPECT_TRUE(eventually([&] { return pace.stop.stop_requested(); }));
    throw Cancelled();
  }));
  graph.add(node(3, {failing}, [](StepRunner&, const Results&, const Pace&) -> Result<StepResult> {
    ADD_FAILURE() << "it ran without what it needs";
    return StepResult();
  }));
  const GraphOutcome outcome = run_all();
  EXPECT_EQ(outcome.stopper, failing);
  EXPECT_EQ(outcome.said.err, "before");
}

TEST_F(Graphs, TheLongestChainBehindANodeSetsItsPace) {
  const NodeId first = graph.add(node(1, {}, saying(""), 1));
  const NodeId slow = graph.add(node(2, {first}, saying(""), 10));
  const NodeId quick = graph.add(node(2, {first}, saying(""), 2));
  graph.add(node(3, {slow, quick}, saying(""), 3));
  EXPECT_EQ(seconds_after_each(graph, &Node::guessed_seconds), (std::vector<double>{13, 3, 3, 0}));
  EXPECT_THROW(graph.add(node(0, {slow}, saying(""))), std::logic_error)
      << "it would come before its need";
}

} // namespace
} // namespace nvcc_lite::testing
