// The evidence on which a unit's device compiler is not run at all.
//
// Its text has to hold no device code, and each device pass has to see the same code as the host
// pass. cudafe++ is then the same front end on the same code, and is told to give the two warnings
// that it otherwise leaves to cicc. If it is silent, so would cicc be.
#pragma once

#include "compilers/nvcc/unit/pass.h"

namespace nvcc_lite {

// What in the flags makes device steps necessary even for a unit with no device code.
std::optional<std::string> kernel_free_obstacle(const Plan& plan, const Settings& settings);

// Whether no file of the user's or of a library can tell the device passes from the host pass: none
// names a macro that follows from those that differ. Otherwise the passes have to be run and
// compared.
bool cannot_see_the_arch(const Unit& unit, const TextSummary& host_text);

} // namespace nvcc_lite
