// The commit that this program was built from. commit.cmake writes the definition.
#pragma once

#include <string_view>

namespace nvcc_lite {

// Its hash, with "-dirty" if files differed from it, or "unknown".
std::string_view source_commit();

} // namespace nvcc_lite
