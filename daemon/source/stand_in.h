// Makes PTX that links like another, and does nothing but trap.
#pragma once

#include "common/util/text.h"

namespace nvcc_lite {

// It defines the same functions and variables, but for those that only the compiler can name. It
// refers to nothing outside itself, and has no line table.
std::string stand_in_for_ptx(std::string_view ptx);

} // namespace nvcc_lite
