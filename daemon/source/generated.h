// Reading what nvcc's own tools write: device code as C, host code with its stub, and PTX.
#pragma once

#include "base/digest.h"
#include "common/util/text.h"

namespace nvcc_lite {

// Of cicc's device code as C, less its positions.
Digest digest_of_device_c(std::string_view text);

// The names in #include lines.
Words includes_in(std::string_view text);

// Every identifier once, separated by spaces.
std::string identifiers_in(std::string_view text);

// The files of a PTX's line table.
Words files_named_in(std::string_view ptx);

// Whether the PTX has nothing but its header.
bool is_empty_ptx(std::string_view ptx);

} // namespace nvcc_lite
