// The command line of nvcc-lite's own commands.
#pragma once

#include "common/config.h"

namespace nvcc_lite {

bool is_command(std::string_view word);

// `arguments` is without the program's name. Returns the exit status; throws on the user's errors.
int run_command(const Words& arguments, const Config& config, const Environment& environment);

} // namespace nvcc_lite
