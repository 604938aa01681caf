// Builds one unit from its plan: the one loop that goes back when a short cut is in doubt.
#pragma once

#include "compilers/nvcc/self_checks.h"
#include "compilers/nvcc/shortcuts/precompile/shelf.h"
#include "compilers/nvcc/text.h"
#include "compilers/shared/driver.h"

namespace nvcc_lite {

struct BuildOutcome {
  Result<Built> built;
  bool reached_depfile = false; // Whether nvcc would have written that, if it then failed.
};

BuildOutcome build(const Unit& unit, Texts& texts, const Cache& cache, StepRunner& steps,
                   SelfChecks& checks, HeaderShelf& headers);

} // namespace nvcc_lite
