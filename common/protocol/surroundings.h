// What a process hands down to its children, besides its folder and its variables.
//
// A compile has to see and obey what its caller does. What can be set for each child travels with
// the request. For the rest, callers that differ get daemons of their own.
#pragma once

#include "common/util/environment.h"

#include <cstdint>

namespace nvcc_lite {

struct Surroundings {
  bool terminal = false; // Whether standard error is one.
  unsigned umask = 022;
  std::vector<std::uint64_t> soft_limits{}; // By resource number.
  std::vector<unsigned> cores{};            // Those that the process may run on.
  std::string shown_folder{}; // The working folder as a compiler names it: $PWD, if that is right.

  static Surroundings current(const std::string& folder, const Environment& environment);

  // Takes them on. It only calls the system, so it may run between fork and exec.
  void apply() const;
  void keep_thread_on_cores() const;

  static auto fields(auto& s) {
    return std::tie(s.terminal, s.umask, s.soft_limits, s.cores, s.shown_folder);
  }
};

// Both are equal for two processes if they agree in the root folder and the mounts, and in the
// other namespaces, the groups, the control group, the priority and the hard limits.
std::string file_system_identity();
std::string privilege_identity();

} // namespace nvcc_lite
