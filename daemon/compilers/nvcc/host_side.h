// Runs, or reuses, cudafe++ and the host compile of one unit.
#pragma once

#include "compilers/nvcc/pass.h"

namespace nvcc_lite {

class HostSide {
public:
  // Gives the stub; with `placed`, its line markers have to be up to date.
  using StubSource = std::function<Blob(bool placed)>;

  // Runs cudafe++.
  HostSide(const Unit& unit, Pass& pass);

  const Blob& module_id() const { return generated_.result.output(unit_.plan.names.module_id()); }
  const ProcessResult& cudafe() const { return generated_.result.process; }

  // The result has the output "object.o".
  CachedStep compile(const StubSource& stub, const Blob& fatbin_c);
  CachedStep compile_without_device_code();

  // The headers that the generated code includes are inputs as well.
  void add_to(InputList& inputs) const;

private:
  Digest cudafe_key() const;
  CachedStep run_cudafe();
  void find_runtime_headers();
  CachedStep compile_with(const Blob& stub, const Blob& fatbin_c);

  const Unit& unit_;
  const HostPlan& plan_;
  Pass& pass_;
  StepCache cache_;
  bool positions_;
  CachedStep generated_;
  TextSummary runtime_;
};

} // namespace nvcc_lite
