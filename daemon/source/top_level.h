// Finds where cudafe++'s output can be cut in two, so that the first part is a header by itself.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nvcc_lite {

// The offsets of the lines that start outside every bracket, "#if" and visibility pragma, and after
// a ";" or "}". The list ends at the first pragma whose effect a precompiled header might lose.
std::vector<std::size_t> find_top_level_lines(std::string_view generated);

// The lines of `#pragma GCC diagnostic` that the compiler would see.
std::string diagnostic_pragmas_in(std::string_view generated);

} // namespace nvcc_lite
