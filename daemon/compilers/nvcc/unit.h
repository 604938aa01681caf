// All that is known of a unit before any of its steps runs. It never changes.
#pragma once

#include "compilers/nvcc/plan/toolkit.h"

namespace nvcc_lite {

struct Unit {
  const Invocation& call;
  Plan plan; // Trimmed.
  Toolkit toolkit;
  Digest runtime_headers; // Of those that the generated host code includes.
  Digest checkout;        // Its paths, for the keys of steps whose outputs show them.
  Digest identity;        // Its source, output and flags. No other object of a link has all three.
};

// The stub of a unit with no device code.
extern const std::string_view empty_stub;

// For Unit::runtime_headers. No pass reads them, so the host compiler is asked.
Result<Digest> digest_runtime_headers(Prober& prober, const Plan& plan, const Toolkit& toolkit);

} // namespace nvcc_lite
