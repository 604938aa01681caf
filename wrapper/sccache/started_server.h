// sccache's server keeps the settings that it was started with, so a script may give them to
// --start-server alone. Those that hold no credential are remembered while the daemon runs.
#pragma once

#include "common/settings/config.h"

namespace nvcc_lite::sccache {

void remember_start(const Environment& environment, const Settings& settings);
void forget_start(const Environment& environment);

// The settings of a call under the name sccache. Throws ConfigError.
Config load_settings(const Environment& environment);

} // namespace nvcc_lite::sccache
