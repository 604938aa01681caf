// What MAKEFLAGS says about how many jobs may run.
#pragma once

#include "common/util/unique_fd.h"

#include <string_view>

namespace nvcc_lite {

struct MakeJobs {
  // `process` is where the descriptors that MAKEFLAGS names are open: "self", or a process id.
  static MakeJobs of(std::string_view makeflags, std::string_view process);

  bool limited = false; // Whether a job besides the caller's own needs a token.
  UniqueFd tokens{};    // Closed under -j1, and where make keeps its jobserver from this command.
};

} // namespace nvcc_lite
