// Compares the functions of an unoptimised, pruned object with plain nvcc's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nvcc_lite {

// Says which symbol our object only refers to while the plain one defines it, or nothing.
std::optional<std::string> find_lost_definition(std::string_view ours, std::string_view plain);

// Says how they differ, or nothing. Addresses may differ. So may the code that cleans up after an
// exception: the compiler leaves it out where it has already seen that a callee cannot throw.
std::optional<std::string> compare_functions(std::string_view ours, std::string_view plain);

} // namespace nvcc_lite
