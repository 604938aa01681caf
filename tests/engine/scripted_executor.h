// An executor that starts no process: a function gives each step's result.
#pragma once

#include "engine/exec/executor.h"

namespace nvcc_lite::testing {

class ScriptedExecutor : public Executor {
public:
  Result<StepResult> run(const Step& step, const Pace& pace) override {
    ++runs;
    return script(step, pace);
  }

  std::function<Result<StepResult>(const Step&, const Pace&)> script;
  std::atomic<int> runs = 0;
};

} // namespace nvcc_lite::testing
