// What every step of one unit needs to know.
#pragma once

#include "compilers/nvcc/toolkit.h"
#include "engine/step_cache.h"
#include "engine/whole_cache.h"

namespace nvcc_lite {

struct Unit {
  Job& job;
  const Plan& plan;
  const Toolkit& toolkit;
  const WholeCache& whole;

  // The key of cudafe++ or cicc, still without its text.
  Key front_end_key(std::string_view kind, const Tool& tool, ToolCall call) const;

  // Whether the text's positions have to enter a key even if no flag asks for it.
  bool needs_exact(const TextSummary& text) const;
};

} // namespace nvcc_lite
