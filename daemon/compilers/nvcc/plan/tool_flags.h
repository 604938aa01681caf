// The allow-lists of the flags that nvcc's own tools may be given.
#pragma once

#include "compilers/nvcc/plan/plan.h"

namespace nvcc_lite {

enum class DeviceTool : std::uint8_t {
  front_end,
  ptxas,
  fatbinary
}; // cudafe++ and cicc are alike.

// Refuses a flag that is not known, and notes whether one lets positions reach the output.
Status check_tool_flags(DeviceTool tool, ToolCall& call);

} // namespace nvcc_lite
