// Short cut: the host side is compiled around an empty fatbin, and the real one is put in after.
//
// nvcc gives the fatbin to the host compiler as data in an asm statement, which becomes one section
// of the object. cudafe++ puts the bodies of kernels under "#if 0". So without that data the host
// compile stays the same when a kernel is edited, and it need not wait for ptxas.
#pragma once

#include "compilers/nvcc/unit.h"

namespace nvcc_lite {

bool may_splice(const Unit& unit);

// `empty` and `real` are results of fatbinary. True if they differ in their data alone, and the
// object holds just the empty one.
bool can_splice(std::string_view object, const StepResult& empty, const StepResult& real);
std::string splice(std::string_view object, const StepResult& real);

} // namespace nvcc_lite
