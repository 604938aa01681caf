#include "engine/remote/choosing_executor.h"

#include "engine/schedule/task_scope.h"

namespace nvcc_lite {
namespace {

// A shorter step is done here before a worker has its files.
constexpr double shortest_to_send = 0.3;
constexpr double seconds_without_record = 3;
constexpr double longest_patience = 40;
constexpr std::chrono::milliseconds glance{50};

bool is_ready(const std::shared_future<Result<StepResult>>& result,
              std::chrono::milliseconds wait = {}) {
  return result.valid() && result.wait_for(wait) == std::future_status::ready;
}

} // namespace

bool ChoosingExecutor::may_send(const Step& step) const {
  if (!sides_.remote.can_take(step)) {
    return false;
  }
  if (const auto reason = sides_.farm.pause_reason()) {
    trace_.add(event::NotSent{"the service is paused: " + *reason});
    return false;
  }
  const std::optional<Cost> known = history_.find(step.label.text());
  return policy_ == RemotePolicy::prefer || !known || known->cpu_seconds >= shortest_to_send;
}

double ChoosingExecutor::patience_for(const Step& step) const {
  if (policy_ == RemotePolicy::prefer) {
    return longest_patience;
  }
  if (!sides_.farm.keeps_up()) {
    return 0;
  }
  const std::optional<Cost> known = history_.find(step.label.text());
  return std::min(longest_patience, 2 + 2 * (known ? known->cpu_seconds : seconds_without_record));
}

void ChoosingExecutor::blame_service(const std::string& why) {
  sides_.farm.failed(why);
  counters_.add(Event::execution_failure);
  trace_.add(event::NotSent{why});
}

void ChoosingExecutor::blame_action(const std::string& why) {
  sides_.farm.action_failed(why);
  counters_.add(Event::execution_failure);
  trace_.add(event::NotSent{why});
}

// Only this machine can tell a compile error from a broken worker.
Result<StepResult> ChoosingExecutor::after_failure(const Step& step, const Failure& remote,
                                                   Result<StepResult> local) {
  if (remote.rejection && local) {
    blame_action(remote.detail);
  } else if (remote.reason == Bypass::hidden_input) {
    trace_.add(event::NotSent{step.label.text() + " ran here again: " + remote.detail});
  }
  return local;
}

Result<StepResult> ChoosingExecutor::race(const Step& step, const Pace& pace) {
  const double start = trace_.elapsed();
  TaskScope tasks(pace.stop);
  const auto remote = tasks.start([&]() -> Result<StepResult> {
    try {
      return sides_.remote.run(step, {tasks.stop()});
    } catch (const std::system_error& error) { // This machine's own, such as a full disk.
      return Failure{Bypass::hidden_input, error.what()};
    } catch (const std::runtime_error& error) {
      return service_failure(error.what());
    }
  });
  std::shared_future<Result<StepResult>> local;
  double head_start = 0;
  while (!is_ready(remote, glance)) {
    if (is_ready(local)) {
      sides_.farm.was_overtaken();
      // A service that still delivers other steps is only full.
      if (head_start >= longest_patience && sides_.farm.seconds_of_silence() >= longest_patience) {
        blame_action("a step got no answer for " +
                     std::to_string(static_cast<int>(longest_patience)) + " s");
      }
      return local.get();
    }
    if (!local.valid() &&
        (trace_.elapsed() - start >= patience_for(step) || sides_.farm.pause_reason())) {
      head_start = trace_.elapsed() - start;
      local = tasks.start([&] {
        return sides_.local.run(step, {tasks.stop(), pace.seconds_after + when_idle});
      });
    }
  }
  const Result<StepResult>& result = remote.get();
  if (result) {
    return result;
  }
  if (result.failure().reason == Bypass::internal_error) {
    blame_service(result.failure().detail);
  } else if (result.failure().reason == Bypass::compile_failed && !result.failure().rejection) {
    blame_action(result.failure().detail);
  }
  if (is_ready(local)) {
    return after_failure(step, result.failure(), local.get());
  }
  // The backup may wait behind the whole build.
  tasks.cancel();
  return after_failure(step, result.failure(), sides_.local.run(step, pace));
}

Result<StepResult> ChoosingExecutor::run(const Step& step, const Pace& pace) {
  if (!may_send(step)) {
    return sides_.local.run(step, pace);
  }
  // Making an input may run steps of its own, and is done once for both sides.
  Step made = step;
  for (auto& [name, input] : made.inputs) {
    if (input.contents) {
      TRY_LET(blob, input.contents());
      input.contents = [copy = blob] { return Result<Blob>(copy); };
    }
  }
  if (policy_ != RemotePolicy::prefer) {
    if (const Scheduler::Booking booking(sides_.scheduler); booking.has_core()) {
      return sides_.local.run(made, pace);
    }
  }
  return race(made, pace);
}

} // namespace nvcc_lite
