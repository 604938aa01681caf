// Reaching the daemon, and starting it when there is none.
//
// Many shims may find no daemon at once:
//   1. Each fails to connect, and waits for the address's lock.
//   2. The first binds the socket, starts the daemon with it, connects and lets go of the lock.
//   3. The others try again under the lock, and connect. Their requests wait in the socket's queue
//      until the daemon accepts them, so no one polls.
#pragma once

#include "common/protocol/protocol.h"

namespace nvcc_lite {

// Starts the daemon if need be. Throws if it cannot be reached or goes away.
Reply ask_daemon(const Request& request);

// Asks every daemon of the cache, and returns the first reply, or nothing if none runs. After
// `stop`, returns once they have exited.
std::optional<Reply> ask_running_daemon(const Request& request);

} // namespace nvcc_lite
