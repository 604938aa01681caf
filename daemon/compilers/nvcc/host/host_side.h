// Runs, or reuses, cudafe++ and the host compile of one unit.
#pragma once

#include "compilers/nvcc/host/runtime_headers.h"
#include "compilers/nvcc/unit/pass.h"
#include "engine/schedule/task_scope.h"

namespace nvcc_lite {

class HostSide {
public:
  enum class Role : std::uint8_t {
    with_cicc,
    alone, // cudafe++ also gives cicc's warnings. Any word from it is a failure.
  };
  // Gives the stub; with `current_lines`, its line markers have to be up to date.
  using StubSource = std::function<Result<Blob>(bool current_lines)>;

  HostSide(const Unit& unit, Pass& pass, const RuntimeHeaders& runtime, Role role,
           const std::stop_token& stop);

  // Runs cudafe++, and starts the check of the dropped code.
  Result<StepResult> generate();
  // Waits for that check, and if need be runs cudafe++ on the whole text. Call it before `compile`.
  Result<StepResult> settle();
  // The last run of cudafe++. The host compile may call for another, on the whole text.
  const StepResult& generated() const { return *generated_; }
  bool cudafe_failed() const { return cudafe_failed_; }
  const Blob& module_id() const { return generated_->output(unit_.plan.names.module_id()); }

  // The result has the output "object.o".
  Result<StepResult> compile(const StubSource& stub, const Blob& fatbin_c);
  Result<StepResult> compile_without_device_code();

private:
  bool has_positions(const PassText& text) const;
  Step cudafe_step(const PassText& text, StepKind kind) const;
  Status generate_from(const PassText& text);
  Status take(Result<StepResult> generated);
  Result<Step> host_step(const StepResult& generated, const Blob& stub, const Blob& fatbin_c,
                         bool positions) const;
  Result<StepResult> compile_generated(const Blob& stub, const Blob& fatbin_c, bool positions);
  Result<StepResult> compile_text(const PassText& text, const StubSource& stub,
                                  const Blob& fatbin_c);
  Step set_of_marks() const;
  Result<Verdict> check();

  const Unit& unit_;
  const HostPlan& plan_;
  Pass& pass_;
  const RuntimeHeaders& runtime_;
  Role role_;
  ToolCall cudafe_;
  std::optional<StepResult> generated_;
  const PassText* generated_from_ = nullptr;
  bool cudafe_failed_ = false;
  std::shared_future<Result<Verdict>> verdict_;
  TaskScope tasks_;
};

} // namespace nvcc_lite
