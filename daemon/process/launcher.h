// Starts a program in a process group of its own. Every child of the daemon starts here.
#pragma once

#include "common/protocol/surroundings.h"
#include "common/util/unique_fd.h"

#include <sys/types.h>

namespace nvcc_lite {

// A step's own folder is open on this descriptor. The tools write file names into their outputs,
// and this one name keeps those equal from run to run, in whatever folder the step runs.
inline constexpr int step_folder_fd = 9;
inline constexpr std::string_view step_folder = "/proc/self/fd/9";

// What a step that runs in its own folder finds in $PWD: one name for every such folder.
inline constexpr std::string_view closed_working_folder = "/proc/self/cwd";

// A socket to the daemon, for a child that is given one.
inline constexpr int control_fd = 8;

inline std::string in_step_folder(std::string_view name) {
  return std::string(step_folder).append("/").append(name);
}

struct Launch {
  enum class Role : std::uint8_t {
    step,    // The first that the kernel takes when memory runs out.
    service, // Ends with the thread that started it.
  };

  std::string program{};
  Words arguments{};
  Environment environment{};
  std::string working_folder = "/";
  std::string own_folder = "/"; // Becomes `step_folder`.
  const Surroundings* surroundings = nullptr;
  Role role = Role::step;
};

struct Channels {
  int out = -1; // -1 discards the stream.
  int err = -1;
  int control = -1; // Becomes `control_fd`.
};

UniqueFd memory_file();
// Two that are connected, and keep the bounds of each message.
std::pair<UniqueFd, UniqueFd> packet_sockets();
// A name by which the daemon's children can open one of its descriptors.
std::string path_for_children(const UniqueFd& file);

// The caller reaps the child. A program that cannot be run ends with status 127.
pid_t launch(const Launch& what, const Channels& channels);
void kill_and_reap(pid_t child);

} // namespace nvcc_lite
