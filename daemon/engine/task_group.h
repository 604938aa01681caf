// The parts of one job that run side by side. The first to fail ends the others.
#pragma once

#include "engine/job.h"

#include <future>

namespace nvcc_lite {

// Declare a group after everything that its tasks use: its destructor waits for them.
class TaskGroup {
public:
  explicit TaskGroup(Job& job) : job_(job) {}
  TaskGroup(const TaskGroup&) = delete;
  ~TaskGroup() {
    if (std::uncaught_exceptions() > 0) {
      job_.fail(nullptr);
    }
  }

  template <typename Function>
  auto start(Function function) {
    std::packaged_task<decltype(function())()> task([this, function = std::move(function)] {
      try {
        return function();
      } catch (const Cancelled&) {
        throw;
      } catch (...) {
        job_.fail(std::current_exception());
        throw Cancelled();
      }
    });
    auto result = task.get_future().share();
    threads_.emplace_back(std::move(task));
    return result;
  }

private:
  Job& job_;
  std::vector<std::jthread> threads_;
};

} // namespace nvcc_lite
