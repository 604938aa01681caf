// Work that makes later builds faster, done one task at a time while no build runs.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace nvcc_lite {

class IdleQueue {
public:
  // A task that throws Cancelled is put back.
  using Task = std::function<void(const std::stop_source&)>;

  // Marks a request in progress: it stops the running task, and holds back the others.
  class Busy {
  public:
    explicit Busy(IdleQueue& queue);
    Busy(const Busy&) = delete;
    ~Busy();

  private:
    IdleQueue& queue_;
  };

  IdleQueue();
  ~IdleQueue() { close(); }

  // Ends the running task and drops the others.
  void close();

  void push(Task task);
  std::size_t size();

private:
  void work(const std::stop_token& exit);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Task> tasks_;
  std::stop_source running_{std::nostopstate};
  unsigned busy_ = 0;
  std::chrono::steady_clock::time_point quiet_since_;
  std::jthread thread_;
};

} // namespace nvcc_lite
