// sccache's command-line options.
#pragma once

#include "common/util/environment.h"

namespace nvcc_lite::sccache {

// `arguments` is without the program's name. Returns the exit status, which is 2 for any error.
int run_options(const Words& arguments, const Environment& environment);

} // namespace nvcc_lite::sccache
