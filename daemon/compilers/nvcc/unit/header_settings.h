// The macros by which a unit changes what the toolkit's and the compiler's headers declare, such as
// _GLIBCXX_USE_CXX11_ABI. Code that was clean under one setting may not be under another.
#pragma once

#include "compilers/nvcc/unit/unit.h"
#include "source/marks.h"

namespace nvcc_lite {

// A hash of those that the flags and the user's files define, and that such a header tests.
Mark hash_header_settings(const Unit& unit, const HostCall& pass, const TokenText& text);

} // namespace nvcc_lite
