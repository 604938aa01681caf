// Asks nvcc for its plan.
#pragma once

#include "compilers/nvcc/command.h"
#include "compilers/nvcc/plan.h"

namespace nvcc_lite {

// With base_dir applied. Where trimming is on and the command names archs that the toolkit has
// retired, they are taken out of `command`, and `otherwise` gets the shorter command line.
// Throws Abandoned.
Plan ask_for_plan(Job& job, NvccCommand& command, Reply& otherwise);

// Makes the command line that `ask_for_plan` would leave.
void drop_retired_archs(Job& job, NvccCommand& command);

} // namespace nvcc_lite
