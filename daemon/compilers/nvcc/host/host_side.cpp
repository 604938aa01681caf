#include "compilers/nvcc/host/host_side.h"

#include "compilers/host/steps.h"
#include "compilers/nvcc/unit/dropped_code.h"
#include "compilers/shared/failures.h"
#include "compilers/shared/layouts.h"
#include "source/generated.h"

namespace nvcc_lite {

HostSide::HostSide(const Unit& unit, Pass& pass, const RuntimeHeaders& runtime, Role role,
                   const std::stop_token& stop)
    : unit_(unit), plan_(*unit.plan.host), pass_(pass), runtime_(runtime), role_(role),
      cudafe_(plan_.cudafe), tasks_(stop) {
  if (role == Role::alone) {
    // "Declared but never referenced" and "set but never used". The user's own flags overrule it.
    cudafe_.arguments.insert(cudafe_.arguments.begin(), "--diag_warning=177,550");
  }
}

bool HostSide::has_positions(const PassText& text) const {
  return shows_positions(plan_.compile.flags, text.summary) ||
         (unit_.toolkit.host.is_clang() && text.summary.names_types);
}

Step HostSide::cudafe_step(const PassText& text, StepKind kind) const {
  const PlanNames& names = unit_.plan.names;
  Step step = unit_.front_end(step_label(kind), unit_.toolkit.cudafe, cudafe_);
  const bool exact =
      kind == StepKind::check || has_positions(text) || cudafe_.positions || !unit_.ignores_layout;
  step.inputs[names.host_text()] = input_of(text.summary, exact, text.contents);
  step.layout = layout_of(text.summary, Layout::Quoting::nothing);
  step.outputs = {names.generated(), names.module_id()};
  return step;
}

Status HostSide::take(Result<StepResult> generated) {
  if (!generated) {
    return generated.failure();
  }
  if (role_ == Role::alone && !generated->diagnostics.empty()) {
    return Failure{Bypass::compile_failed, "a warning", Rejection()};
  }
  if (generated_ && generated->output(unit_.plan.names.module_id()).read() != module_id().read()) {
    return Failure{Bypass::unknown_plan, "the module id is not repeatable"};
  }
  generated_ = std::move(*generated);
  generated_from_ = &pass_.text_in_use();
  return Done();
}

Result<StepResult> HostSide::generate() {
  const double after =
      unit_.seconds_of(StepKind::cicc, 20, label_of(unit_.plan.devices.back().arch)) +
      unit_.seconds_of(StepKind::host, 0);
  const auto run = [&](const PassText& text) {
    return unit_.shop.steps.cached(cudafe_step(text, StepKind::cudafe), {tasks_.stop(), after});
  };
  TRY_LET(known, check_dropped_code(unit_.shop, pass_, {{set_of_marks()}}, tasks_.stop()));
  TRY(pass_.accept(known));
  TRY(take(role_ == Role::alone ? run(pass_.text_in_use()) : pass_.with_text(run)));
  verdict_ = tasks_.start([this, known, settled = known.complete || !generated_from_->pruned] {
    return settled ? known : check();
  });
  return *generated_;
}

Status HostSide::generate_from(const PassText& text) {
  if (generated_from_ == &text) {
    return Done();
  }
  Status taken =
      take(unit_.shop.steps.cached(cudafe_step(text, StepKind::cudafe), {tasks_.stop(), at_once}));
  cudafe_failed_ = !taken;
  return taken;
}

Result<StepResult> HostSide::settle() {
  TRY_LET(verdict, verdict_.get());
  TRY(pass_.accept(verdict));
  return pass_.with_text([&](const PassText& text) -> Result<StepResult> {
    TRY(generate_from(text));
    return *generated_;
  });
}

Step HostSide::set_of_marks() const {
  Step set{.tool = unit_.toolkit.cudafe,
           .arguments = flags_for_all_units(cudafe_),
           .outputs = {"marks"}};
  set.inputs["the host compiler"] = {
      "its key",
      key_of(compile_step(unit_.toolkit.host, plan_.compile.flags, unit_.shop.use.call, {}))
          .digest()};
  return set;
}

Result<Verdict> HostSide::check() {
  StepRunner& steps = unit_.shop.steps;
  const Pace pace{tasks_.stop(), unit_.seconds_of(StepKind::host, 1)};
  return check_dropped_code(
      unit_.shop, pass_,
      {{set_of_marks()},
       [&](const PassText& text) -> Result<Diagnostics> {
         TRY_LET(generated, steps.cached(cudafe_step(text, StepKind::check), pace));
         TRY_LET(step, host_step(generated, steps.blob(empty_stub), steps.blob(""), false));
         step.label = step_label(StepKind::check);
         append(step.arguments, {"-fsyntax-only"});
         step.variables.emplace_back("LC_ALL=C");
         step.outputs = {};
         TRY_LET(compiled, steps.cached(step, pace));
         return generated.diagnostics += compiled.diagnostics;
       }},
      pace.stop);
}

Result<Step> HostSide::host_step(const StepResult& generated, const Blob& stub,
                                 const Blob& fatbin_c, bool positions) const {
  const PlanNames& names = unit_.plan.names;
  const Invocation& call = unit_.shop.use.call;
  Step step = compile_step(unit_.toolkit.host, plan_.compile.flags, call,
                           positions ? std::optional(unit_.paths) : std::nullopt);
  step.arguments.emplace_back(in_step_folder(names.generated()));
  append(step.variables, unkeyed(unit_.toolkit.variables));
  step.inputs["the macros"] = {"their text",
                               Digest::of(encode(macro_definitions(plan_.compile.flags)))};
  step.inputs["the runtime's headers"] = {"bytes", runtime_.contents};
  step.inputs[names.fatbin_c()] = Input::exact(fatbin_c);
  TextSummary both;
  for (const auto& [name, blob] :
       {std::pair(names.generated(), generated.output(names.generated())), {names.stub(), stub}}) {
    const MappedFile mapped = blob.map();
    for (const std::string& header : includes_in(mapped.text())) {
      if (!is_one_of(header, {names.stub(), names.fatbin_c(), "crt/host_runtime.h"})) {
        return Failure{Bypass::unknown_plan, "generated code includes " + header};
      }
    }
    const TextSummary summary = summarize(mapped.text(), TextKind::generated);
    if (summary.includes_binary) {
      return Failure{Bypass::hidden_input, "the assembler's .incbin or .include"};
    }
    step.inputs[name] = input_of(summary, positions || !call.settings.cutoffs,
                                 [copy = blob] { return Result<Blob>(copy); });
    append(both.files, summary.files);
  }
  step.layout = layout_of(both, Layout::Quoting::quoted_lines);
  return step;
}

Result<StepResult> HostSide::compile_generated(const Blob& stub, const Blob& fatbin_c,
                                               bool positions) {
  StepRunner& steps = unit_.shop.steps;
  TRY_LET(step, host_step(*generated_, stub, fatbin_c, positions));
  return steps.find_or_make(step, {tasks_.stop()}, [&]() -> Result<StepResult> {
    TRY_LET(result, steps.run(step, {tasks_.stop()}));
    result.shows_positions = names_a_position(unit_.toolkit.host, result);
    return std::move(result);
  });
}

Result<StepResult> HostSide::compile_text(const PassText& text, const StubSource& stub,
                                          const Blob& fatbin_c) {
  StepRunner& steps = unit_.shop.steps;
  const Step cudafe = cudafe_step(text, StepKind::cudafe);
  TRY(generate_from(text));
  const bool positions = has_positions(text);
  TRY_LET(first_stub, stub(positions));
  Result<StepResult> object = compile_generated(first_stub, fatbin_c, positions);
  const bool shows_lines = object ? !object->diagnostics.empty() || object->shows_positions
                                  : !text.pruned && object.failure().rejection;
  if (positions || !shows_lines) {
    return object;
  }
  // Positions show after all, and those in reused generated code may be out of date.
  const bool stale = generated_->made_from != cudafe.layout.exact;
  if (stale) {
    TRY(take(steps.run(cudafe, {tasks_.stop(), at_once})));
    steps.store(cudafe, *generated_);
  }
  TRY_LET(current_stub, stub(true));
  return stale || current_stub.path != first_stub.path
             ? compile_generated(current_stub, fatbin_c, positions)
             : object;
}

Result<StepResult> HostSide::compile(const StubSource& stub, const Blob& fatbin_c) {
  // A failure of the stub's is none of the host text's.
  TRY(stub(false));
  TRY_LET(object, pass_.with_text(
                      [&](const PassText& text) { return compile_text(text, stub, fatbin_c); }));
  learn_from_compile(unit_.shop, pass_, {set_of_marks()},
                     generated_->diagnostics.err + object.diagnostics.err);
  return std::move(object);
}

Result<StepResult> HostSide::compile_without_device_code() {
  const Blob stub = unit_.shop.steps.blob(empty_stub);
  return compile([&](bool) { return Result<Blob>(stub); }, unit_.shop.steps.blob(""));
}

} // namespace nvcc_lite
