#include "compilers/nvcc/pass.h"

namespace nvcc_lite {

Pass::Pass(const Unit& unit, const HostCall& call, std::string arch)
    : unit_(unit), call_(call), label_{"preprocess", std::move(arch)} {
  if (!recall()) {
    facts_ = preprocess();
  }
}

Digest Pass::key(const Digest& state) const {
  return Key("pass").add("state", state).add("arch", label_.arch).digest();
}

bool Pass::recall() {
  for (const auto& match : unit_.whole.matches()) {
    auto facts = unit_.job.cache.get<Facts>(key(match->id));
    if (facts && facts->files.size() == facts->summary.files.size() &&
        match->snapshot.holds(unit_.job.engine.files)) {
      for (std::size_t index = 0; index < facts->files.size(); ++index) {
        facts->summary.files[index].name = unit_.whole.roots().resolve(facts->files[index]);
      }
      facts_ = std::move(*facts);
      return true;
    }
  }
  return false;
}

Pass::Facts Pass::preprocess() {
  Step step = unit_.toolkit.step(label_, unit_.toolkit.host.tool, all_words(call_.flags));
  append(step.arguments, {"-E", "-o", in_step_folder("text.ii")});
  step.outputs = {"text.ii"};
  // The rest of the unit waits for this, and is at least as long as its slowest arch.
  const std::string arch = label_of(unit_.plan.devices.back().arch);
  step.seconds_after = unit_.job.expected_seconds({"cicc", arch}, 30) +
                       unit_.job.expected_seconds({"cudafe++"}, 0) +
                       unit_.job.expected_seconds({"host"}, 0);
  const StepResult result = unit_.job.run(step);
  text_ = result.output("text.ii");
  diagnostics_ = result.diagnostics();

  const MappedFile mapped = text_->map();
  std::string literals;
  Facts facts{summarize(mapped.text(), TextKind::preprocessed, &literals)};
  facts.roots = unit_.whole.roots().named_in(literals);
  facts.code = find_device_code(mapped.text(), std::bind_front(&Toolkit::owns, &unit_.toolkit));
  return facts;
}

const Blob& Pass::text() {
  const std::lock_guard lock(mutex_);
  if (!text_ && preprocess().summary.exact() != summary().exact()) {
    throw Abandoned({Bypass::hidden_input, "a file changed during the compile"});
  }
  return *text_;
}

void Pass::add_to(InputList& inputs) const {
  add_pass(inputs, facts_.summary, facts_.roots);
}

void Pass::remember(const Digest& state) const {
  if (!diagnostics_.empty()) {
    return;
  }
  Facts facts = facts_;
  facts.files.clear();
  for (TextFile& file : facts.summary.files) {
    facts.files.push_back(unit_.whole.roots().locate(std::exchange(file.name, {})));
  }
  unit_.job.cache.put(key(state), facts);
}

} // namespace nvcc_lite
