// Holds back the record of a bypassed call until its process, by then the compiler, has ended.
#pragma once

#include "common/stats/record.h"
#include "common/util/unique_fd.h"

#include <sys/types.h>

#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace nvcc_lite {

class BypassTimer {
public:
  using Note = std::function<void(CompileRecord)>;

  BypassTimer();
  ~BypassTimer(); // Notes those that still run, with their time so far.

  // Where the kernel cannot tell when a process ends, it is noted at once.
  void time(pid_t process, CompileRecord record, Note note);
  // A wrapper has started a compiler, whose own record stands for the call.
  void forget(pid_t process);
  void note_ended();

private:
  struct Running {
    pid_t process;
    UniqueFd handle;
    CompileRecord record;
    Note note;

    void finish();
  };

  void wake() const;
  void watch(const std::stop_token& exit);

  std::mutex mutex_;
  std::list<Running> running_;
  UniqueFd alarm_;
  std::jthread thread_;
};

} // namespace nvcc_lite
