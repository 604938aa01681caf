// A request's share of make's job slots.
//
// Make has already counted one slot for the shim. Each further step of that request takes a token
// from the jobserver and gives it back. Under -j1, and where make names a jobserver and has closed
// it for this command, the request keeps to its one slot.
#pragma once

#include "common/util/make_jobs.h"

#include <functional>
#include <string>

namespace nvcc_lite {

// Not thread-safe: the scheduler calls it under its lock.
class JobSlots {
public:
  // Tells the shim which tokens are held for it, so that it can return them if the daemon dies.
  // False if it has given up on the daemon, and has returned them already.
  using Report = std::function<bool(const std::string& tokens)>;

  JobSlots(MakeJobs jobs, Report report) : jobs_(std::move(jobs)), report_(std::move(report)) {}

  bool try_take();
  void give_back();

private:
  MakeJobs jobs_;
  Report report_;
  unsigned taken_ = 0;
  std::string tokens_;
};

} // namespace nvcc_lite
