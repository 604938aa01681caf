// Compares the functions of an unoptimised, pruned object with plain nvcc's.
#pragma once

#include "compilers/shared/elf.h"

#include <optional>
#include <string>
#include <string_view>

namespace nvcc_lite {

// An inline constructor or destructor has a second name, for use on a base class. Whether gcc emits
// that name when nothing calls it depends on the order of instantiation.
bool is_optional_alias(const ElfSymbol& symbol);

// Says how they differ, or nothing. Addresses may differ. So may the code that cleans up after an
// exception: the compiler leaves it out where it has already seen that a callee cannot throw.
std::optional<std::string> compare_functions(std::string_view ours, std::string_view plain);

} // namespace nvcc_lite
