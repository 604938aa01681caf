// The flags of nvcc's own tools that are known to touch no file but the step's own.
#pragma once

#include "compilers/nvcc/plan/plan.h"

namespace nvcc_lite {

enum class DeviceTool : std::uint8_t {
  front_end,
  ptxas,
  fatbinary
}; // cudafe++ and cicc are alike.

// Notes the flags that are not known, and whether one lets positions reach the output.
void classify_tool_flags(DeviceTool tool, ToolCall& call);

} // namespace nvcc_lite
