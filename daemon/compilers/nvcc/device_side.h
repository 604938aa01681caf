// Runs, or reuses, cicc and ptxas for the archs of one unit. Its functions may run side by side.
#pragma once

#include "compilers/nvcc/fingerprint.h"
#include "compilers/nvcc/pass.h"

namespace nvcc_lite {

class DeviceSide {
public:
  // Where cudafe++ does not run, there is no module id: cicc makes its own.
  DeviceSide(const Unit& unit, std::optional<Blob> module_id, double front_end_seconds);

  // Throws Cancelled if `skip` is asked for. Of two steps that are otherwise alike, the one with
  // the higher `priority` starts first.
  CachedStep compile(std::size_t device, Pass& pass, double priority, const std::stop_token& skip);
  CachedStep assemble(const Assembly& assembly, const Blob& ptx, const std::stop_token& skip) const;

  // A step with this arch's host stub among its outputs. `known` is one, if the arch was compiled.
  // With `placed`, the stub's line markers are those of the text as it is now.
  CachedStep stub(std::size_t device, Pass& pass, std::optional<CachedStep> known,
                  bool placed) const;

private:
  Step cicc_step(const DevicePlan& device, Pass& pass) const;
  Digest key_for(std::string_view kind, const DevicePlan& device, const Pass& pass) const;
  CachedStep keep(const StepCache& cache, const Pass& pass, StepResult result) const;

  const Unit& unit_;
  std::optional<Blob> module_id_;
  Fingerprints fingerprints_;
};

// Whether a result of cicc has no kernel, variable or function, in its PTX or its stub.
bool is_empty_device_code(const StepResult& result, const PlanNames& names);

} // namespace nvcc_lite
