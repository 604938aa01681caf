// Where a daemon listens, and where its program is.
#pragma once

#include "common/settings/settings.h"

namespace nvcc_lite {

// Makes `parent`/nvcc-lite-UID, and throws unless only this user can enter it.
std::string private_folder(const std::string& parent);

// One daemon serves one user, cache folder and version, and callers that it can stand in for.
struct DaemonAddress {
  explicit DaemonAddress(const Settings& settings);

  // This socket, and then those of the daemons that serve the same cache to other callers.
  std::vector<std::string> all_sockets() const;

  std::string socket;
  std::string lock; // Held to make or remove the socket.
};

std::string daemon_executable();

} // namespace nvcc_lite
