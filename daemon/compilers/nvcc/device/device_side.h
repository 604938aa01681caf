// Runs, or reuses, cicc and ptxas for the archs of one unit. Its functions may run side by side.
#pragma once

#include "compilers/nvcc/device/fingerprint.h"
#include "compilers/nvcc/unit/pass.h"

namespace nvcc_lite {

Result<Verdict> check_device_code(const Unit& unit, std::size_t device, Pass& pass,
                                  const Pace& pace);

class DeviceSide {
public:
  // Where cudafe++ does not run, there is no module id: cicc makes its own.
  DeviceSide(const Unit& unit, std::optional<Blob> module_id, double front_end_seconds);

  Result<StepResult> compile(std::size_t device, Pass& pass, const Pace& pace);
  Result<StepResult> assemble(const Assembly& assembly, const Blob& ptx, const Pace& pace) const;
  // A result with this arch's host stub among its outputs. `known` is one, if the arch was
  // compiled. With `current_lines`, the stub's line markers are those of the text as it is now.
  Result<StepResult> stub(std::size_t device, Pass& pass, std::optional<StepResult> known,
                          bool current_lines, const Pace& pace) const;

private:
  Step cicc_step(const DevicePlan& device, const PassText& text) const;
  Result<StepResult> compile_text(const DevicePlan& device, const PassText& text, const Pace& pace);
  Result<StepResult> compile_symbols(const DevicePlan& device, const PassText& text,
                                     const Pace& pace);
  Result<StepResult> stub_of_text(const DevicePlan& device, const PassText& text,
                                  bool current_lines, const Pace& pace) const;
  StepResult for_storing(const Step& step, StepResult result) const;

  const Unit& unit_;
  std::optional<Blob> module_id_;
  Fingerprints fingerprints_;
};

// Whether a result of cicc has no kernel, variable or function, in its PTX or its stub.
bool is_empty_device_code(const StepResult& result, const PlanNames& names);

} // namespace nvcc_lite
