// What the steps of one unit have in common.
#pragma once

#include "compilers/nvcc/plan/toolkit.h"
#include "compilers/shared/step_kinds.h"

namespace nvcc_lite {

struct Unit {
  const Workshop& shop;
  const Plan& plan;
  const Toolkit& toolkit;
  Digest paths;        // Of the checkout, for the steps whose outputs show them.
  bool ignores_layout; // Whether a key may leave out positions that no flag asks for.

  // A run of cudafe++ or cicc, still without its text.
  Step front_end(StepLabel label, const Tool& tool, const ToolCall& call) const;
  // What the step took last time.
  double seconds_of(StepKind kind, double otherwise, const std::string& arch = "") const {
    return shop.steps.expected_seconds(step_label(kind, arch), otherwise);
  }
};

// Diagnostics by their step's place in the plan, which is the order in which nvcc gives them.
class Transcript {
public:
  void set(unsigned order, Diagnostics diagnostics) { entries_[order] = std::move(diagnostics); }
  // Notes what the step said. If it failed, nvcc would stop there: the rejection is all so far.
  Status note(unsigned order, const Result<StepResult>& result);
  Diagnostics all(unsigned before = UINT32_MAX) const;

private:
  std::map<unsigned, Diagnostics> entries_;
};

} // namespace nvcc_lite
