// What a stored result remembers of a variable that it depends on.
#pragma once

#include "common/util/environment.h"

namespace nvcc_lite {

// As a name, it stands for the whole environment, but for what differs between any two builds.
inline constexpr std::string_view all_variables = "*";

// Empty if the variable is not set.
std::string digest_of_variable(const Environment& environment, std::string_view name);

} // namespace nvcc_lite
