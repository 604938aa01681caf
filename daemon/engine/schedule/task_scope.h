// Tasks that run side by side. Leaving the scope ends those that still run, and nothing else: a
// task's failure is its value, and whoever waits for it decides what follows.
#pragma once

#include <future>
#include <stop_token>
#include <thread>
#include <vector>

namespace nvcc_lite {

// Declare a scope after everything that its tasks use.
class TaskScope {
public:
  explicit TaskScope(const std::stop_token& outer) : on_outer_(outer, Stop{stop_}) {}
  TaskScope(const TaskScope&) = delete;
  ~TaskScope() { cancel(); }

  std::stop_token stop() const { return stop_.get_token(); }
  void cancel() const { stop_.request_stop(); }

  template <typename Function>
  auto start(Function function) {
    std::packaged_task<decltype(function())()> task(std::move(function));
    auto result = task.get_future().share();
    threads_.emplace_back(std::move(task));
    return result;
  }

private:
  struct Stop {
    std::stop_source source;
    void operator()() const { source.request_stop(); }
  };

  std::stop_source stop_;
  std::stop_callback<Stop> on_outer_;
  std::vector<std::jthread> threads_;
};

} // namespace nvcc_lite
