// Reading what nvcc's own tools write: device code as C, host code with its stub, and PTX.
#pragma once

#include "base/digest.h"
#include "common/util/text.h"

namespace nvcc_lite {

// Of cicc's device code as C, less its positions.
Digest digest_of_device_c(std::string_view text);

// The names in #include lines.
Words includes_in(std::string_view text);

// The files of a PTX's line table.
Words files_named_in(std::string_view ptx);

} // namespace nvcc_lite
