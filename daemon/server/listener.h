// Accepts connections, gives each a thread, and decides when the daemon ends.
//
// The shim binds the socket under the address's lock and hands it over, so requests queue while the
// daemon starts. No request is lost when it ends:
//   1. The daemon removes the socket's name under the same lock, and closes the socket.
//   2. A shim that was queued sees its connection reset, and asks again.
//   3. It finds no socket, and starts a new daemon.
#pragma once

#include "server/service.h"

namespace nvcc_lite {

// Serves `listener_fd` until a stop request, SIGTERM or the idle time-out, and then until the
// running requests have ended.
void serve(Service& service, const std::string& socket_path, const std::string& lock_path);

} // namespace nvcc_lite
