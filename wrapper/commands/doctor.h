// `nvcc-lite doctor`: the daemon's findings, and those that only the shim can make.
#pragma once

#include "wrapper/commands/config_sources.h"

namespace nvcc_lite {

// With no `compiler`, checks nvcc. Returns 1 if there is a problem, else 0.
int run_doctor(const ConfigSources& sources, const std::string& compiler);

} // namespace nvcc_lite
