// Compares device images with plain nvcc's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nvcc_lite {

// How two things differ, or nothing.
using Difference = std::optional<std::string>;

// These pass over the command line that ptxas notes, which holds nvcc's temporary names.
Difference compare_image(std::string_view ours, std::string_view plain);
// If ours is trimmed, the plain fatbin may hold more.
Difference compare_fatbins(std::string_view ours, std::string_view plain, bool is_trimmed);

// Whether any image has a function or a variable.
bool holds_device_code(std::string_view fatbin);

} // namespace nvcc_lite
