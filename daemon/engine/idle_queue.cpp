#include "engine/idle_queue.h"

#include "engine/refusal.h"

#include <spdlog/spdlog.h>

namespace nvcc_lite {
namespace {

// Longer than the gaps inside a build, and shorter than an edit.
constexpr std::chrono::seconds quiet_time{2};
constexpr std::size_t max_tasks = 4000;

} // namespace

IdleQueue::Busy::Busy(IdleQueue& queue) : queue_(queue) {
  const std::lock_guard lock(queue.mutex_);
  ++queue.busy_;
  queue.running_.request_stop();
}

IdleQueue::Busy::~Busy() {
  const std::lock_guard lock(queue_.mutex_);
  queue_.quiet_since_ = std::chrono::steady_clock::now();
  if (--queue_.busy_ == 0 && !queue_.tasks_.empty()) {
    queue_.changed_.notify_all();
  }
}

IdleQueue::IdleQueue() : thread_([this](const std::stop_token& exit) { work(exit); }) {}

void IdleQueue::close() {
  thread_.request_stop();
  {
    const std::lock_guard lock(mutex_);
    running_.request_stop();
  }
  thread_ = {};
  const std::lock_guard lock(mutex_);
  tasks_.clear();
}

void IdleQueue::push(Task task) {
  const std::lock_guard lock(mutex_);
  if (tasks_.size() < max_tasks) {
    tasks_.push_back(std::move(task));
    changed_.notify_all();
  }
}

std::size_t IdleQueue::size() {
  const std::lock_guard lock(mutex_);
  return tasks_.size();
}

void IdleQueue::work(const std::stop_token& exit) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, exit, [&] { return busy_ == 0 && !tasks_.empty(); }) &&
         !exit.stop_requested()) {
    if (const auto due = quiet_since_ + quiet_time; std::chrono::steady_clock::now() < due) {
      changed_.wait_until(lock, exit, due, [] { return false; });
      continue;
    }
    const std::stop_source stop = running_ = std::stop_source();
    const Task task = tasks_.front();
    bool done = true;
    lock.unlock();
    try {
      task(stop);
    } catch (const Cancelled&) {
      done = false;
    } catch (const std::exception& error) {
      spdlog::warn("idle work failed: {}", error.what());
    }
    lock.lock();
    if (done) {
      tasks_.pop_front();
    }
  }
}

} // namespace nvcc_lite
