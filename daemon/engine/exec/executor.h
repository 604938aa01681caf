// Where steps run.
#pragma once

#include "engine/step/step.h"

namespace nvcc_lite {

// When a step's result is wanted. It changes no result, and so stays outside the step.
struct Pace {
  std::stop_token stop{};
  double seconds_after = 0; // The expected length of the chain that waits for the step.

  Pace before(double seconds) const { return {stop, seconds_after + seconds}; }
};

// Sets a brief step before all long ones.
inline constexpr double at_once = 1e4;
// Sets a step behind all that someone waits for.
inline constexpr double when_idle = -at_once;

class Executor {
public:
  virtual ~Executor() = default;

  // A tool that ends by itself with a bad status gives a failure with a rejection. May be called
  // from any thread. Throws Cancelled.
  virtual Result<StepResult> run(const Step& step, const Pace& pace) = 0;
  // Whether two more steps could start now. Then work that may be in vain delays nothing.
  virtual bool has_spare_cores() const { return true; }
};

} // namespace nvcc_lite
