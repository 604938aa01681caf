// Asks nvcc for its plan.
#pragma once

#include "compilers/nvcc/args/command.h"
#include "compilers/nvcc/plan/plan.h"
#include "compilers/shared/prober.h"

namespace nvcc_lite {

Result<Diagnostics> ask_nvcc(Prober& prober, const Words& arguments, const Words& keyed_files = {});

class Planner {
public:
  Planner(Prober& prober, NvccCommand command) : prober_(prober), command_(std::move(command)) {}

  // With base_dir applied. Where trimming is on and the command names archs that the toolkit has
  // retired, they are dropped from it.
  Result<Plan> plan();
  void drop_retired_archs();

  const NvccCommand& command() const { return command_; }
  const Words& dropped() const { return dropped_; }
  std::string notice() const; // Tells the user of those.

private:
  Prober& prober_;
  NvccCommand command_;
  Words dropped_;
};

} // namespace nvcc_lite
