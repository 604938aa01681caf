// Reads what `nvcc --dryrun --keep --keep-dir FOLDER` prints.
//
//   output := { "#$ " NAME "=" value | "#$ " shell command | a warning of nvcc's own }
//
// Steps are told apart by their programs and joined by the files that flow between them, never by
// their places. Any other step, file or flag refuses the whole plan.
#pragma once

#include "common/util/environment.h"
#include "compilers/nvcc/plan/plan.h"

namespace nvcc_lite {

struct PlanContext {
  std::string keep_folder;
  std::string source;
  std::string output;
  Environment environment{};
};

Result<Plan> read_plan(std::string_view text, const PlanContext& context);

} // namespace nvcc_lite
