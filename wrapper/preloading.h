// The variables under which every compiler that a program starts is handed to the shim.
#pragma once

#include "common/settings/settings.h"
#include "common/util/environment.h"

namespace nvcc_lite {

// Throws if the library is not installed.
Environment with_hand_over(Environment environment, const Settings& settings);

// Takes those variables out of this process's environment. The daemon and the real compiler then
// get the environment that they would get from a launcher.
void end_hand_over();

} // namespace nvcc_lite
