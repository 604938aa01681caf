// A text with no positions left, for the device fingerprint.
#pragma once

#include <string>
#include <string_view>

namespace nvcc_lite {

// Puts every line at line 1 of its file, without its folder or its indentation.
std::string pin_lines(std::string_view text);

} // namespace nvcc_lite
