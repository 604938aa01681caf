// Runs a command so that whoever signals or waits for this process deals with the command itself.
#pragma once

#include "common/util/environment.h"

namespace nvcc_lite {

// Returns the status as wait gives it, and throws std::system_error if the command cannot start.
// Signals stay blocked afterwards, so that a late one or a closed pipe does not change that status.
int run_relaying_signals(const Words& command, const Environment& environment);

// Returns the exit status, or dies of the signal that the command died of. A shell stops a script
// at Ctrl-C only if its command died of it.
int end_as(int wait_status);

} // namespace nvcc_lite
