// Runs one program to its end, in a process group of its own.
#pragma once

#include "common/environment.h"

#include <cstdint>
#include <stop_token>

namespace nvcc_lite {

// A step's own folder is open on this descriptor. The tools write file names into their outputs,
// and this one name keeps those equal from run to run while each step runs in the caller's folder.
inline constexpr int step_folder_fd = 9;
inline constexpr std::string_view step_folder = "/proc/self/fd/9";

inline std::string in_step_folder(std::string_view name) {
  return std::string(step_folder).append("/").append(name);
}

struct ProcessSpec {
  std::string program{};
  Words arguments{};
  Environment environment{};
  std::string working_folder = "/";
  std::string own_folder{}; // Becomes `step_folder`.
  bool terminal = false;    // Gives it a terminal as standard error.
  bool background = false;
};

struct Diagnostics {
  std::string out{};
  std::string err{};

  bool empty() const { return out.empty() && err.empty(); }
  bool operator==(const Diagnostics&) const = default;
  Diagnostics& operator+=(const Diagnostics& more) {
    out += more.out;
    err += more.err;
    return *this;
  }
};

struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  std::uint64_t peak_bytes = 0;

  static auto fields(auto& s) { return std::tie(s.seconds, s.cpu_seconds, s.peak_bytes); }
};

struct ProcessResult {
  int exit_status = 0;
  int signal = 0; // The one that ended it, if any.
  Diagnostics diagnostics{};
  Cost cost{};

  bool succeeded() const { return exit_status == 0 && signal == 0; }
};

// Kills the group and throws Cancelled when `stop` is asked for.
ProcessResult run_process(const ProcessSpec& spec, const std::stop_token& stop);

} // namespace nvcc_lite
