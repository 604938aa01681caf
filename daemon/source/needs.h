// What it takes to compile each declaration, which tells how slow it is to check.
#pragma once

#include "source/program.h"

namespace nvcc_lite {

enum class Need : std::uint8_t {
  builtin_types, // No overloaded operator can apply to it.
  classes,       // Or enums.
  templates,
};

// By declaration: the most that it is, or leads to through the declarations before it.
std::vector<Need> needs_of(const Program& program);

} // namespace nvcc_lite
