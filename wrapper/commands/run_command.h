// `nvcc-lite run`: one build, with every compiler in it cached.
#pragma once

#include "wrapper/commands/config_sources.h"

namespace nvcc_lite {

// Returns the command's exit status, after a line on its hit rate and the time saved.
int run_build(const ConfigSources& sources, const Words& command);

// Takes what run_build added out of this process's environment. The daemon and the real compiler
// then get the environment that they would get from a launcher.
void leave_build_run();

} // namespace nvcc_lite
