// Compiles a CUDA unit with nvcc-lite and with plain nvcc, and compares the two through binutils.
#pragma once

#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {

struct Comparison {
  int status = 0;          // Plain nvcc's.
  std::string diagnostics; // Plain nvcc's.
  std::string difference;  // Empty if there is none.
};

// `source` is in `folder`, where ours.o and plain.o are left. It has to define an external host
// symbol, or its module id differs from call to call.
Comparison compare_with_nvcc(const Sandbox& box, const std::string& flags,
                             const std::string& source = "unit.cu",
                             const std::string& folder = ".");

// How many of a call's steps of that name came from there.
int steps_from(const CompileRecord& record, std::string_view step, StepSource source);

} // namespace nvcc_lite::testing
