// Builds put launchers in more places than one. These functions leave a single one in charge.
#pragma once

#include "common/util/environment.h"

namespace nvcc_lite {

// Takes a launcher out from before the compiler, and from before nvcc's host compiler: a Makefile
// that is given CXX="nvcc-lite g++" may pass that to -ccbin, as one word or as two.
Words without_launchers(Words command);

// A real ccache sets CCACHE_DISABLE for whatever it runs, and that is not the user's wish.
Environment without_ccache_in_front(Environment environment);

} // namespace nvcc_lite
