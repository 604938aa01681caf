// Under -lineinfo, cicc is given its text with stand-ins for the names of the project's files.
//
// The lines reach the PTX, but the names reach only its table of files:
//
//   .file 1 "/home/a/src/scale.cu"
//   .loc  1 7 3
//
// With stand-ins the step is the same in every checkout and folder. So a second worktree finds its
// result, its fingerprint or its parked process, and only the names are put back.
#pragma once

#include "compilers/nvcc/self_checks.h"

namespace nvcc_lite {

// Whether this toolkit gives the same with stand-ins.
bool renaming_works(SelfChecks& checks);

// Whether it does, and a line table is all that positions reach on the device's side.
bool can_rename_files(const Unit& unit, SelfChecks& checks);

// Gives the result of `cicc`. `run` gets the step that has to run, if one does.
Result<StepResult>
run_with_renamed_files(const Step& cicc, const Unit& unit, StepRunner& steps,
                       const std::function<Result<StepResult>(const Step&)>& run);

} // namespace nvcc_lite
