// ccache's command-line options, carried out in the order given.
#pragma once

#include "wrapper/ccache/translation.h"

namespace nvcc_lite::ccache {

// `arguments` is without the program's name. Returns the exit status; throws on the user's errors.
int run_options(const Words& arguments, Environment environment, CalledAs name);

} // namespace nvcc_lite::ccache
