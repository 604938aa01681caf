// Has the compiler look at what pruning dropped, so that its errors and warnings are not lost.
//
// A declaration that has been checked is known by its mark, for one kind of pass under one set of
// flags: as clean, or as one that has a warning and so has to be kept. Units and archs share what
// is known, and do not check what another is checking just then.
#pragma once

#include "compilers/nvcc/unit/pass.h"

namespace nvcc_lite {

struct DroppedCodeCheck {
  // Each names a set of marks by its key. What is learned is added to the first.
  std::vector<Step> sets;
  // Gives the text to the tools, and returns what they say. Without it, nothing is checked.
  std::function<Result<Diagnostics>(const PassText& text)> run{};
};

// The flags of a front end that are the same for all units.
StepWords flags_for_all_units(const ToolCall& call);

Result<Verdict> check_dropped_code(const Workshop& shop, Pass& pass, const DroppedCodeCheck& check,
                                   const std::stop_token& stop);

// What one unit has compiled without a warning, another may drop without a check.
void learn_from_compile(const Workshop& shop, const Pass& pass, const std::vector<Step>& sets,
                        const std::string& warnings);

} // namespace nvcc_lite
