// The allow-list of gcc's and clang's -f flags.
#pragma once

#include "compilers/host/flags.h"

namespace nvcc_lite {

// Returns nothing for a flag that is not known to read and write only the usual files.
std::optional<HostEffect> effect_of_feature(std::string_view flag);

} // namespace nvcc_lite
