// Finds the fatbin in a host object.
#pragma once

#include "compilers/shared/elf.h"

namespace nvcc_lite {

std::optional<std::string_view> fatbin_section_of(const ElfObject& object); // Its name.
std::optional<std::string_view> fatbin_in(std::string_view object);

} // namespace nvcc_lite
