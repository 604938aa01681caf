// A request's share of make's job slots.
//
// Make has already counted one slot for the shim. Each further step of that request takes a token
// from the jobserver and gives it back. Where make names a jobserver and has closed it for this
// command, the request keeps to its one slot.
#pragma once

#include "common/unique_fd.h"

#include <string>
#include <string_view>

namespace nvcc_lite {

// Not thread-safe: the scheduler calls it under its lock.
class JobSlots {
public:
  JobSlots() = default; // No jobserver, and so no limit.
  JobSlots(std::string_view makeflags, pid_t shim);
  JobSlots(const JobSlots&) = delete;

  bool try_take();
  void give_back();

private:
  bool limited_ = false;
  UniqueFd pipe_;
  unsigned taken_ = 0;
  std::string tokens_;
};

} // namespace nvcc_lite
