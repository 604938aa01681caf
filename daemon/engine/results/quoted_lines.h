// Which lines of a file a compiler's diagnostics can have copied.
#pragma once

#include "base/digest.h"

#include <optional>

namespace nvcc_lite {

// A hash of each line of `file` whose number stands anywhere in `diagnostics`. Returns nothing
// unless quotes come with their numbers, as in "   12 | text", since then any line could be one.
std::optional<Digest> digest_of_quoted_lines(std::string_view diagnostics, std::string_view file);

} // namespace nvcc_lite
