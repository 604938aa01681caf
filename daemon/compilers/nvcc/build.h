// Makes one unit from its plan: chooses the route, and joins the host and device sides.
#pragma once

#include "compilers/nvcc/device/device_run.h"
#include "compilers/nvcc/host/host_side.h"
#include "compilers/nvcc/unit/self_check.h"
#include "compilers/nvcc/verify/build_notes.h"

namespace nvcc_lite {

class Build {
public:
  Build(const Workshop& shop, const ResultCache& results, Plan plan, Toolkit toolkit,
        const Abilities& abilities);

  // `makeup` has the archs. With `system_headers`, the dependencies include those.
  Result<Built> run(Makeup makeup, bool system_headers);

  // After a rejection: whether a device step gave it, and what was read.
  bool stopped_in_device_code() const { return stopped_in_device_code_; }
  Result<Words> dependencies(bool system_headers) const;
  void remember_passes(const Digest& state) const;

private:
  // Nothing, where the unit has to be built again with a module id of its own.
  using Attempt = Result<std::optional<std::string>>;

  Pace preprocessing_pace() const;
  Result<std::vector<Pass*>> passes() const;
  Status note_passes();
  DevicePasses& devices();
  Result<std::string> build();
  Status prepare_host_pass();
  Result<bool> may_skip_cicc();
  Result<std::string> build_device_only(const Unit& unit);
  Attempt build_without_cicc(const Unit& unit);
  Attempt build_object(const Unit& unit);
  Attempt build_around_fatbin(const Unit& unit, HostSide& host, DeviceRun& run);
  Result<StepResult> pack(const Unit& unit, DeviceRun& run);
  Attempt take_object(const HostSide& host, const Result<StepResult>& object, Route route);
  Binding binding(const std::vector<Pass*>& all) const;

  const Workshop& shop_;
  const ResultCache& results_;
  Plan plan_;
  Toolkit toolkit_;
  Abilities abilities_;
  Unit unit_;

  RuntimeHeaders runtime_;
  std::unique_ptr<Pass> host_pass_;
  std::unique_ptr<DevicePasses> devices_;

  Transcript transcript_;
  Makeup makeup_;
  BuildNotes notes_;
  bool shared_id_ = true;
  bool shows_paths_ = false;
  bool stopped_in_device_code_ = false;
};

} // namespace nvcc_lite
