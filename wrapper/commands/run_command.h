// `nvcc-lite run`: one build, with every compiler in it cached.
#pragma once

#include "wrapper/commands/config_sources.h"

namespace nvcc_lite {

// Returns the command's exit status, after a line on its hit rate and the time saved.
int run_build(const ConfigSources& sources, const Words& command);

} // namespace nvcc_lite
