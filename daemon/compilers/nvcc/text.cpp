#include "compilers/nvcc/text.h"

#include "base/assert.h"
#include "compilers/host/steps.h"

namespace nvcc_lite {

Result<Text> preprocess(const Unit& unit, const HostCall& pass, const Roots& roots,
                        StepRunner& steps, const Pace& pace) {
  Step step = preprocess_step(unit.toolkit.host, pass.flags, unit.call);
  step.label.arch = pass.arch;
  append(step.variables, unkeyed(unit.toolkit.variables));
  TRY_LET(result, steps.run(step, pace));

  const Blob blob = result.output("text.ii");
  const MappedFile mapped = blob.map();
  std::string literals;
  Text text{summarize(mapped.text(), TextKind::preprocessed, &literals)};
  text.roots = roots.named_in(literals);
  text.evidence =
      find_device_code(mapped.text(), std::bind_front(&Toolkit::origin_of, &unit.toolkit));
  text.diagnostics = std::move(result.diagnostics);
  text.contents = [blob] { return Result<Blob>(blob); };
  return text;
}

Texts::Texts(const Plan& plan, Maker make) : make_(std::move(make)) {
  for (const HostCall* pass : plan.passes()) {
    slots_.try_emplace(pass->order);
  }
}

const Result<Text>& Texts::make(const HostCall& pass, const Pace& pace) {
  Slot& slot = slots_.at(pass.order);
  const std::lock_guard lock(slot.mutex);
  if (!slot.text) {
    slot.text = make_(pass, pace);
  }
  return *slot.text;
}

const Text& Texts::operator[](const HostCall& pass) const {
  const Slot& slot = slots_.at(pass.order);
  const std::lock_guard lock(slot.mutex);
  ASSERT(slot.text && *slot.text);
  return **slot.text;
}

} // namespace nvcc_lite
