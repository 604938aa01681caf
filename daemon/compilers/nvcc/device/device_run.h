// cicc and ptxas for all of one unit's archs, running side by side.
#pragma once

#include "compilers/nvcc/device/device_passes.h"
#include "compilers/nvcc/device/device_side.h"

namespace nvcc_lite {

class DeviceRun {
public:
  DeviceRun(const Unit& unit, const DevicePasses& passes, DeviceSide& side,
            const std::stop_token& stop);

  // Whether cicc finds nothing to emit for any arch. If so, its diagnostics are in the transcript.
  // An arch is not asked if another with the same text was empty and silent.
  Result<bool> is_empty(Transcript& transcript);

  // Starts all that has not been started.
  void start();
  Result<Blob> stub(bool current_lines);
  // Waits for all steps. Gives a file for each image, or else the plan's one result.
  Result<std::vector<Blob>> finish(Transcript& transcript);

private:
  using Future = std::shared_future<Result<StepResult>>;

  const Future& front(std::size_t device);
  Result<StepResult> run_front(std::size_t device);
  Status await_in_order(std::vector<std::pair<unsigned, Future>> steps,
                        Transcript& transcript) const;

  const Unit& unit_;
  const DevicePasses& passes_;
  DeviceSide& side_;
  bool started_ = false;
  std::vector<Future> fronts_;
  std::vector<Future> assemblies_;
  std::optional<StepResult> stub_;
  TaskScope tasks_;
};

} // namespace nvcc_lite
