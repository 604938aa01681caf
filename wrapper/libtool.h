// libtool takes any CC that starts with "nvcc" for nvcc. With CC="nvcc-lite gcc" it therefore
// spells some flags in nvcc's way, and gcc would then build no shared library.
#pragma once

#include "common/util/text.h"

namespace nvcc_lite {

// Spells those flags as gcc and clang do. A command for any other compiler stays as it is.
Words undo_libtools_guess(Words command);

} // namespace nvcc_lite
