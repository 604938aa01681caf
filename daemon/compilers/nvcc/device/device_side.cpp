#include "compilers/nvcc/device/device_side.h"

#include "compilers/nvcc/device/line_table.h"
#include "compilers/nvcc/unit/dropped_code.h"
#include "compilers/shared/failures.h"
#include "compilers/shared/layouts.h"
#include "source/generated.h"
#include "source/stand_in.h"

namespace nvcc_lite {
namespace {

bool marks_current_lines(const StepResult& result, const Layout& layout) {
  return std::ranges::all_of(result.marked,
                             [&](const LaidOutFile& file) { return has(layout.files, file); });
}

bool stops_after_front_end(const Unit& unit, const DevicePlan& device) {
  return device.products == Words{unit.plan.names.ptx()} &&
         front_end_works(unit.shop, unit.toolkit, unit.plan);
}

// Its own comes first. What an older arch accepts, a newer one does too.
std::vector<Step> sets_of_marks(const Unit& unit, const DevicePlan& own) {
  const auto set_of = [&](const DevicePlan& plan) {
    return Step{.tool = unit.toolkit.cicc,
                .arguments = flags_for_all_units(plan.cicc),
                .outputs = {"marks"}};
  };
  std::vector<Step> sets{set_of(own)};
  for (const DevicePlan& other : unit.plan.devices) {
    if (other.arch.number < own.arch.number && other.arch.suffix == Arch::Suffix::none) {
      sets.push_back(set_of(other));
    }
  }
  return sets;
}

} // namespace

Result<Verdict> check_device_code(const Unit& unit, std::size_t device, Pass& pass,
                                  const Pace& pace) {
  const DevicePlan& own = unit.plan.devices[device];
  const DroppedCodeCheck check{
      sets_of_marks(unit, own), [&](const PassText& text) -> Result<Diagnostics> {
        const PlanNames& names = unit.plan.names;
        Step step = unit.front_end(step_label(StepKind::check, label_of(own.arch)),
                                   unit.toolkit.cicc, own.cicc);
        step = stops_after_front_end(unit, own) ? as_front_end(std::move(step), StepKind::check)
                                                : step;
        step.inputs[names.device_text()] = input_of(text.summary, true, text.contents);
        step.inputs[names.module_id()] = Input::exact(unit.shop.steps.blob("_0_5_check_0"));
        step.layout = layout_of(text.summary, Layout::Quoting::nothing);
        TRY_LET(result, unit.shop.steps.cached(step, pace));
        return std::move(result.diagnostics);
      }};
  return check_dropped_code(unit.shop, pass, check, pace.stop);
}

DeviceSide::DeviceSide(const Unit& unit, std::optional<Blob> module_id, double front_end_seconds)
    : unit_(unit), module_id_(std::move(module_id)), fingerprints_(unit, front_end_seconds) {}

Step DeviceSide::cicc_step(const DevicePlan& device, const PassText& text) const {
  const PlanNames& names = unit_.plan.names;
  Step step = unit_.front_end(step_label(StepKind::cicc, label_of(device.arch)), unit_.toolkit.cicc,
                              device.cicc);
  const bool exact = device.cicc.positions || text.summary.reads_positions || !unit_.ignores_layout;
  step.inputs[names.device_text()] = input_of(text.summary, exact, text.contents);
  step.layout = layout_of(text.summary, Layout::Quoting::nothing);
  step.outputs = device.products;
  if (module_id_) {
    step.inputs[names.module_id()] = Input::exact(*module_id_);
    append(step.outputs, {names.stub(), names.device_c()});
  }
  return step;
}

StepResult DeviceSide::for_storing(const Step& step, StepResult result) const {
  const PlanNames& names = unit_.plan.names;
  result.outputs.erase(names.device_c());
  if (module_id_ && result.marked.empty()) {
    const TextSummary stub =
        summarize(result.output(names.stub()).map().text(), TextKind::generated);
    std::ranges::copy_if(
        step.layout.files, std::back_inserter(result.marked), [&](const LaidOutFile& file) {
          return std::ranges::find(stub.files, file.name, &TextFile::name) != stub.files.end();
        });
  }
  return result;
}

Result<StepResult> DeviceSide::compile_text(const DevicePlan& device, const PassText& text,
                                            const Pace& pace) {
  StepRunner& steps = unit_.shop.steps;
  const Step step = cicc_step(device, text);
  const bool may_fingerprint =
      module_id_ && !device.cicc.positions && !text.summary.reads_positions && unit_.ignores_layout;
  return steps.find_or_make(step, pace, [&]() -> Result<StepResult> {
    TRY_LET(result, may_fingerprint ? fingerprints_.run(step, text.outside_host_bodies, pace)
                                    : steps.run(step, pace));
    if (text.pruned && module_id_ &&
        contains(result.output(unit_.plan.names.device_c()).map().text(), unknown_place)) {
      return Failure{Bypass::compile_failed, step.label.text(), Rejection()};
    }
    return for_storing(step, std::move(result));
  });
}

// Symbols need no optimiser. But toolkits before 12.9 cannot leave it out, and some code needs it.
Result<StepResult> DeviceSide::compile_symbols(const DevicePlan& device, const PassText& text,
                                               const Pace& pace) {
  StepRunner& steps = unit_.shop.steps;
  Step quick = cicc_step(device, text);
  append(quick.arguments, {"--Ofast-compile=max"});
  Result<StepResult> result = steps.find_or_make(quick, pace, [&]() -> Result<StepResult> {
    TRY_LET(made, steps.run(quick, pace));
    made.diagnostics = {};
    return for_storing(quick, std::move(made));
  });
  if (!result && result.failure().rejection) {
    result = compile_text(device, text, pace);
  }
  if (result) {
    result->diagnostics = {};
  }
  return result;
}

Result<StepResult> DeviceSide::compile(std::size_t device, Pass& pass, const Pace& pace) {
  const DevicePlan& plan = unit_.plan.devices[device];
  if (!plan.wanted()) {
    return pass.with_text([&](const PassText& text) { return compile_symbols(plan, text, pace); });
  }
  const Pace sooner = pace.before(unit_.seconds_of(StepKind::ptxas, 0, label_of(plan.arch)));
  TRY_LET(result,
          pass.with_text([&](const PassText& text) { return compile_text(plan, text, sooner); }));
  learn_from_compile(unit_.shop, pass, sets_of_marks(unit_, plan), result.diagnostics.err);
  return std::move(result);
}

Result<StepResult> DeviceSide::assemble(const Assembly& assembly, const Blob& ptx,
                                        const Pace& pace) const {
  const PlanNames& names = unit_.plan.names;
  const Workshop& shop = unit_.shop;
  Step step = unit_.toolkit.step(step_label(StepKind::ptxas, label_of(assembly.arch)),
                                 unit_.toolkit.ptxas, assembly.ptxas.arguments);
  step.ignores_full_disk = true;
  step.outputs.assign(assembly.ptxas.value_of("-o") ? 1 : 0, names.cubin());
  if (assembly.stands_in) {
    step.inputs[names.ptx()] = Input::exact(shop.steps.blob(stand_in_for_ptx(ptx.map().text())));
    Result<StepResult> result = shop.steps.cached(step, pace);
    if (!result) {
      return without_rejection(result.failure());
    }
    result->diagnostics = {};
    return result;
  }
  step.inputs[names.ptx()] = Input::exact(ptx);
  const Words sources = files_named_in(ptx.map().text());
  if (sources.empty()) {
    return shop.steps.cached(step, pace);
  }
  step.locality = Locality::local;
  step.stays_here = true; // It records the times of the sources.
  step.inputs["the line table's files"] = {"the widths of their stamps",
                                           digest_of_stamp_widths(sources, shop.use.call.folder)};
  for (const std::string& name : sources) {
    step.layout.files.push_back({name});
    shop.inputs.add(name, reading);
  }
  TRY_LET(result, shop.steps.cached(step, pace));
  if (result.reused && !step.outputs.empty()) {
    result.outputs[names.cubin()] = shop.steps.blob(
        with_present_stamps(result.output(names.cubin()).read(), shop.use.call.folder));
  }
  return std::move(result);
}

Result<StepResult> DeviceSide::stub_of_text(const DevicePlan& device, const PassText& text,
                                            bool current_lines, const Pace& pace) const {
  StepRunner& steps = unit_.shop.steps;
  const Step cicc = cicc_step(device, text);
  Step step = stops_after_front_end(unit_, device) ? as_front_end(cicc, StepKind::stub) : cicc;
  step.label = step_label(StepKind::stub, label_of(device.arch));
  step.outputs = {unit_.plan.names.stub()};
  for (const Step* source : {&std::as_const(step), &cicc}) {
    if (auto found = steps.find(*source);
        found && (!current_lines || marks_current_lines(*found, step.layout))) {
      steps.note_reused(step.label, StepSource::cached, {});
      found->diagnostics = {};
      return std::move(*found);
    }
  }
  TRY_LET(result, steps.run(step, pace));
  result.diagnostics = {};
  StepResult made = for_storing(step, std::move(result));
  steps.store(step, made);
  return made;
}

Result<StepResult> DeviceSide::stub(std::size_t device, Pass& pass, std::optional<StepResult> known,
                                    bool current_lines, const Pace& pace) const {
  if (known &&
      (!current_lines || marks_current_lines(*known, layout_of(pass.text_in_use().summary, {})))) {
    return std::move(*known);
  }
  const Pace sooner = pace.before(unit_.seconds_of(StepKind::host, 1));
  return pass.with_text([&](const PassText& text) {
    return stub_of_text(unit_.plan.devices[device], text, current_lines, sooner);
  });
}

bool is_empty_device_code(const StepResult& result, const PlanNames& names) {
  return !contains_any(
             result.output(names.stub()).map().text(),
             {"__device_stub_", "__cudaRegisterEntry", "Variable(", "__cudaRegisterGlobal"}) &&
         (!result.outputs.contains(names.ptx()) ||
          is_empty_ptx(result.output(names.ptx()).map().text()));
}

} // namespace nvcc_lite
