// A sandbox with the means to hold a step, run a command in the background and find the daemon.
#pragma once

#include "common/util/files.h"
#include "tests/support/sandbox.h"

#include <csignal>
#include <filesystem>

namespace nvcc_lite::testing {

// Empty for a process that has ended.
inline std::string name_of_process(pid_t pid) {
  try {
    return std::string(trim(read_file("/proc/" + std::to_string(pid) + "/comm").value_or("")));
  } catch (const std::system_error&) {
    return {};
  }
}

class Rig : public Sandbox {
public:
  Rig() { environment.set("NVCC_LITE_TEMP_DIR", root() + "/scratch"); }

  std::vector<pid_t> processes_named(std::string_view name) const {
    std::vector<pid_t> found = processes();
    std::erase_if(found, [&](pid_t pid) { return name_of_process(pid) != name; });
    return found;
  }

  // A daemon's child bears its name until exec, but has a process group of its own.
  std::vector<pid_t> daemons() const {
    std::vector<pid_t> found = processes_named("nvcc-lited");
    std::erase_if(found, [](pid_t pid) { return getpgid(pid) != getsid(pid); });
    return found;
  }

  // What lies `depth` levels below the user's private scratch folder: 1 is a daemon's, 2 a call's.
  std::string scratch_folders(int depth) const {
    return run("find $NVCC_LITE_TEMP_DIR/nvcc-lite-* -type d -mindepth " + std::to_string(depth))
        .out;
  }
};

} // namespace nvcc_lite::testing
