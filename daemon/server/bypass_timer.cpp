#include "server/bypass_timer.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <chrono>

namespace nvcc_lite {

void BypassTimer::Running::finish() {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  record.seconds = std::max(record.seconds, now.count() - record.start);
  note(std::move(record));
}

BypassTimer::BypassTimer()
    : alarm_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      thread_([this](const std::stop_token& exit) { watch(exit); }) {}

BypassTimer::~BypassTimer() {
  thread_.request_stop();
  wake();
  thread_.join();
  std::ranges::for_each(running_, &Running::finish);
}

void BypassTimer::wake() const {
  eventfd_write(alarm_.get(), 1);
}

void BypassTimer::time(pid_t process, CompileRecord record, Note note) {
  Running call{process, UniqueFd(static_cast<int>(syscall(SYS_pidfd_open, process, 0))),
               std::move(record), std::move(note)};
  if (!call.handle) {
    call.finish();
    return;
  }
  const std::lock_guard lock(mutex_);
  running_.push_back(std::move(call));
  wake();
}

void BypassTimer::forget(pid_t process) {
  const std::lock_guard lock(mutex_);
  running_.remove_if([&](const Running& call) {
    return call.process == process && call.record.bypass == Bypass::other_compiler;
  });
  wake();
}

void BypassTimer::note_ended() {
  const std::lock_guard lock(mutex_);
  running_.remove_if([](Running& call) {
    pollfd state{call.handle.get(), POLLIN, 0};
    const bool ended = poll(&state, 1, 0) > 0;
    if (ended) {
      call.finish();
    }
    return ended;
  });
}

void BypassTimer::watch(const std::stop_token& exit) {
  while (!exit.stop_requested()) {
    std::vector<pollfd> awaited{{alarm_.get(), POLLIN, 0}};
    {
      const std::lock_guard lock(mutex_);
      for (const Running& call : running_) {
        awaited.push_back({call.handle.get(), POLLIN, 0});
      }
    }
    poll(awaited.data(), awaited.size(), -1);
    eventfd_t count = 0;
    eventfd_read(alarm_.get(), &count);
    note_ended();
  }
}

} // namespace nvcc_lite
