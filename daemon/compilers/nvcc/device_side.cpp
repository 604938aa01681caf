#include "compilers/nvcc/device_side.h"

#include "compilers/nvcc/self_check.h"
#include "engine/lexing.h"

namespace nvcc_lite {
namespace {

// The files of the PTX's line table. ptxas looks each one up, and records its size and time.
Words files_named_in(std::string_view ptx) {
  constexpr std::string_view directive = "\t.file\t";
  Words names;
  for (std::size_t at = 0; (at = find_in(ptx, directive, at)) != std::string_view::npos;) {
    std::string_view rest = ptx.substr(at += directive.size());
    const std::string_view line = take_line(rest);
    if (const std::size_t open = line.find('"'); open != std::string_view::npos) {
      names.push_back(unescape(line.substr(open + 1, skip_literal(line, open) - open - 2)));
    }
  }
  return names;
}

} // namespace

DeviceSide::DeviceSide(const Unit& unit, std::optional<Blob> module_id, double front_end_seconds)
    : unit_(unit), module_id_(std::move(module_id)), fingerprints_(unit, front_end_seconds) {}

Step DeviceSide::cicc_step(const DevicePlan& device, Pass& pass) const {
  const PlanNames& names = unit_.plan.names;
  Step step = unit_.toolkit.step({"cicc", label_of(device.arch), true}, unit_.toolkit.cicc,
                                 device.cicc.arguments);
  step.inputs = {{names.device_text(), pass.text()}};
  step.outputs = device.products;
  if (module_id_) {
    step.inputs[names.module_id()] = *module_id_;
    append(step.outputs, {names.stub(), names.device_c()});
  }
  step.seconds_after = unit_.job.expected_seconds({"ptxas", step.label.arch}, 0);
  return step;
}

Digest DeviceSide::key_for(std::string_view kind, const DevicePlan& device,
                           const Pass& pass) const {
  const bool exact = device.cicc.positions || unit_.needs_exact(pass.summary());
  return unit_.front_end_key(kind, unit_.toolkit.cicc, device.cicc)
      .add("module id", module_id_ ? module_id_->read() : "")
      .add("text", exact ? pass.summary().exact() : pass.summary().tokens)
      .digest();
}

CachedStep DeviceSide::keep(const StepCache& cache, const Pass& pass, StepResult result) const {
  result.outputs.erase(unit_.plan.names.device_c());
  CachedStep step = cache.fresh(std::move(result));
  if (module_id_) {
    const TextSummary stub =
        summarize(step.result.output(unit_.plan.names.stub()).map().text(), TextKind::generated);
    std::ranges::copy_if(
        pass.summary().files, std::back_inserter(step.anchors), [&](const TextFile& file) {
          return std::ranges::find(stub.files, file.name, &TextFile::name) != stub.files.end();
        });
  }
  return step;
}

CachedStep DeviceSide::compile(std::size_t device, Pass& pass, double priority,
                               const std::stop_token& skip) {
  const DevicePlan& plan = unit_.plan.devices[device];
  const StepCache cache(unit_.job, &pass.summary());
  return cache.find_or_make(key_for("cicc", plan, pass), {"cicc", label_of(plan.arch), true}, [&] {
    Step step = cicc_step(plan, pass);
    step.seconds_after += priority;
    if (!module_id_ || plan.cicc.positions || unit_.needs_exact(pass.summary())) {
      return keep(cache, pass, unit_.job.run(step, skip));
    }
    const Digest flags = unit_.front_end_key("flags", unit_.toolkit.cicc, plan.cicc).digest();
    Fingerprints::Attempt attempt = fingerprints_.try_reuse(step, flags, skip);
    if (attempt.reused) {
      attempt.reused->result.outputs.erase(unit_.plan.names.device_c());
      return std::move(*attempt.reused);
    }
    StepResult result = unit_.job.run(step, skip);
    fingerprints_.note(step, flags, result, attempt);
    return keep(cache, pass, std::move(result));
  });
}

CachedStep DeviceSide::assemble(const Assembly& assembly, const Blob& ptx,
                                const std::stop_token& skip) const {
  const PlanNames& names = unit_.plan.names;
  Step step = unit_.toolkit.step({"ptxas", label_of(assembly.arch), true}, unit_.toolkit.ptxas,
                                 assembly.ptxas.arguments);
  step.inputs = {{names.ptx(), ptx}};
  step.ignores_full_disk = true;
  if (assembly.ptxas.value_of("-o")) {
    step.outputs = {names.cubin()};
  }
  Job& job = unit_.job;
  Key key = exact_key(job, step);
  Words sources;
  for (const std::string& name : files_named_in(ptx.map().text())) {
    if (const auto file = job.engine.files.source(absolute_in(job.request.folder, name))) {
      key.add(name, file->contents);
      sources.push_back(name);
    }
  }
  const StepCache cache(job, nullptr);
  return cache.find_or_make(key.digest(), step.label, [&] {
    CachedStep made = cache.fresh(job.run(step, skip));
    made.storable = !unit_.whole.changed_meanwhile(sources);
    return made;
  });
}

CachedStep DeviceSide::stub(std::size_t device, Pass& pass, std::optional<CachedStep> known,
                            bool placed) const {
  const DevicePlan& plan = unit_.plan.devices[device];
  const StepCache cache(unit_.job, &pass.summary());
  const auto serves = [&](const std::optional<CachedStep>& step) {
    return step && (!placed || cache.moved_anchors(*step).empty());
  };
  if (serves(known)) {
    return std::move(*known);
  }
  const StepLabel label{"stub", label_of(plan.arch), true};
  for (const char* kind : {"stub", "cicc"}) {
    if (auto found = cache.find(key_for(kind, plan, pass)); serves(found)) {
      unit_.job.note_reused(label, StepSource::cached, {});
      return std::move(*found);
    }
  }
  Step step = cicc_step(plan, pass);
  if (plan.products == Words{unit_.plan.names.ptx()} &&
      passes(SelfCheck::front_end, unit_.job, unit_.toolkit, unit_.plan)) {
    step = as_front_end(std::move(step), label.name);
  }
  step.label = label;
  step.outputs = {unit_.plan.names.stub()};
  step.seconds_after = unit_.job.expected_seconds({"host"}, 1);
  StepResult result = unit_.job.run(step);
  result.process.diagnostics = {};
  CachedStep made = keep(cache, pass, std::move(result));
  cache.store(key_for("stub", plan, pass), made);
  return made;
}

bool is_empty_device_code(const StepResult& result, const PlanNames& names) {
  if (contains_any(
          result.output(names.stub()).map().text(),
          {"__device_stub_", "__cudaRegisterEntry", "Variable(", "__cudaRegisterGlobal"})) {
    return false;
  }
  const auto ptx = result.outputs.find(names.ptx());
  if (ptx == result.outputs.end()) {
    return true;
  }
  const MappedFile mapped = ptx->second.map();
  for (std::string_view rest = mapped.text(); !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (!line.empty() && !starts_with_any(line, {"//", ".version", ".target", ".address_size"})) {
      return false;
    }
  }
  return true;
}

} // namespace nvcc_lite
