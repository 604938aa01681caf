// ptxas looks up each file of a line table, and records its time and size there. With these two
// kept apart, a cubin can be reused after an edit that moved no device code.
#pragma once

#include "base/digest.h"
#include "common/util/text.h"

namespace nvcc_lite {

// What a cubin's layout depends on: which of the files exist, and how many bytes their stamps take.
Digest digest_of_stamp_widths(const Words& files, const std::string& folder);

// Writes the files' present times and sizes into a cubin, or into those of a fatbin or an object.
// Returns false if one does not fit, or is compressed. Throws FormatError for other bytes.
[[nodiscard]] bool restamp(std::string& product, const std::string& folder);

} // namespace nvcc_lite
