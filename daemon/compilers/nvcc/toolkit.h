// The programs that a plan runs, found and identified.
#pragma once

#include "compilers/gcc/installation.h"
#include "compilers/nvcc/plan.h"

namespace nvcc_lite {

struct Toolkit {
  Tool cudafe{};
  Tool cicc{};
  Tool ptxas{};
  Tool fatbinary{};
  HostCompiler host{};
  Words variables{};
  std::string include_folder{};
  Words files{};
  std::vector<ProgramLookup> programs{};

  Step step(StepLabel label, const Tool& tool, Words arguments) const {
    return {std::move(label), tool, std::move(arguments), variables};
  }

  // Whether a header is one of the toolkit's own. CCCL's are counted as the user's.
  bool owns(std::string_view header) const;
};

// Throws Abandoned.
Toolkit find_toolkit(Job& job, const Plan& plan);

} // namespace nvcc_lite
