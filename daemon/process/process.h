// Runs one program to its end, and gathers what it said, cost and read.
#pragma once

#include "base/result.h"
#include "process/accesses.h"
#include "process/launcher.h"

#include <functional>
#include <stop_token>

namespace nvcc_lite {

struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  std::uint64_t peak_bytes = 0;
  double skipped_seconds = 0; // CPU time of the parked process that it resumed from.

  // What a run from the start would have taken.
  double full_seconds() const { return cpu_seconds + skipped_seconds; }

  static auto fields(auto& s) {
    return std::tie(s.seconds, s.cpu_seconds, s.peak_bytes, s.skipped_seconds);
  }
};

struct ProcessResult {
  int exit_status = 0;
  int signal = 0; // The one that ended it, if any.
  Diagnostics diagnostics{};
  Cost cost{};
  std::optional<Accesses> accesses{}; // If it was watched.
  double user_seconds = 0;            // The part of its CPU time that the kernel did not take.
  bool resumed = false;               // From a parked process.

  bool succeeded() const { return exit_status == 0 && signal == 0; }
};

struct Supervision {
  bool terminal = false; // Gives it a terminal as standard error.
  bool watched = false;
  std::function<bool()> must_yield{}; // Asked many times a second. If true, it is killed.
  // Gives a child of the daemon, in a process group of its own.
  std::function<pid_t(const Launch&, const Channels&)> start = launch;
  std::function<void(pid_t)> on_start{}; // Must not throw.
};

// Kills the group and throws Cancelled when `stop` is asked for.
ProcessResult run_process(Launch what, const Supervision& how, const std::stop_token& stop);

} // namespace nvcc_lite
