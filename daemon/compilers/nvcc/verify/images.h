// Compares device images with plain nvcc's.
#pragma once

#include "engine/step/trace.h"

namespace nvcc_lite {

// These say how the two differ, or nothing. They pass over the command line that ptxas notes,
// which holds nvcc's temporary names, and the file times in line tables.
std::optional<std::string> compare_image(std::string_view ours, std::string_view plain,
                                         const std::string& folder);
// If ours is trimmed, the plain fatbin may hold more. Stand-ins are not compared.
std::optional<std::string> compare_fatbins(std::string_view ours, std::string_view plain,
                                           const Makeup& makeup, const std::string& folder);

} // namespace nvcc_lite
