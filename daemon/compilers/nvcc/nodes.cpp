#include "compilers/nvcc/nodes.h"

#include "compilers/host/steps.h"
#include "compilers/nvcc/images/line_table.h"
#include "compilers/nvcc/shortcuts/parking/parking.h"
#include "compilers/nvcc/shortcuts/positions/renamed_files.h"
#include "compilers/shared/failures.h"

namespace nvcc_lite {
namespace {

// A stub names few files. It stays current for as long as those do not move.
StepResult ready_to_store(const Step& cicc, StepResult result) {
  result.outputs.erase(step_file::device_c);
  if (result.outputs.contains(step_file::stub) && result.provenance.is_current(cicc.layout)) {
    const TextSummary stub =
        summarize(result.output(step_file::stub).map().text(), TextKind::generated);
    std::vector<LaidOutFile>& named = result.provenance.files.emplace();
    for (const LaidOutFile& file : cicc.layout.files) {
      if (std::ranges::find(stub.files, file.name, &TextFile::name) != stub.files.end()) {
        named.push_back(file);
      }
    }
  }
  return result;
}

StepResult silent(StepResult result) {
  result.diagnostics = {};
  return result;
}

} // namespace

Result<StepResult> run_cudafe(const Unit& unit, const Strategy& how, const Text& text,
                              StepRunner& steps, const Pace& pace) {
  const Step step = cudafe_step(unit, how, text, steps.scratch());
  const auto make = [&] {
    return with_own_name(steps.run(step, pace), how.naming, steps.scratch());
  };
  TRY_LET(result, steps.find_or_make(step, pace, make));
  return with_own_id(std::move(result), how.naming, steps.scratch());
}

Result<StepResult> run_cicc(const Unit& unit, const Strategy& how, const DevicePlan& device,
                            const Text& text, const std::optional<Blob>& module_id,
                            Fingerprints& fingerprints, StepRunner& steps, const Pace& pace) {
  const Step cicc = cicc_step(unit, how, device, text, module_id, steps.scratch());
  const bool keeps_lines = !how.keys_by_tokens || device_shows_positions(device, text);
  const auto run = [&](const Step& step) { return fingerprints.run(step, keeps_lines, pace); };
  const bool renames_files = how.renames_files && !text.summary.reads_positions;
  return steps.find_or_make(cicc, pace, [&]() -> Result<StepResult> {
    TRY_LET(result, with_own_name(renames_files ? run_with_renamed_files(cicc, unit, steps, run)
                                                : run(cicc),
                                  how.naming, steps.scratch()));
    return ready_to_store(cicc, std::move(result));
  });
}

Result<StepResult> get_stub(const Step& cicc, const Strategy& how, const StepResult* compiled,
                            SelfChecks& checks, StepRunner& steps, const Pace& pace) {
  Step step = cicc;
  step.needs_current_positions = how.positions != Strategy::Positions::loose;
  if (compiled != nullptr && compiled->provenance.is_current(cicc.layout)) {
    return silent(*compiled);
  }
  const StepLabel label = step_label(StepKind::stub, cicc.label.arch);
  if (compiled == nullptr) {
    if (std::optional<StepResult> of_full_build = steps.find(step)) {
      steps.note_reused(label, StepSource::cached, {});
      return silent(std::move(*of_full_build));
    }
  }
  if (has(step.outputs, step_file::ptx) && !has(step.outputs, step_file::lto) &&
      checks.front_end_stops()) {
    step = as_front_end(std::move(step), StepKind::stub);
  }
  step.label = label;
  step.outputs = {step_file::stub};
  return steps.find_or_make(step, pace, [&]() -> Result<StepResult> {
    TRY_LET(result, with_own_name(steps.run(step, pace), how.naming, steps.scratch()));
    return ready_to_store(step, silent(std::move(result)));
  });
}

Result<StepResult> run_ptxas(const Unit& unit, const Assembly& assembly, const Blob& ptx,
                             StepRunner& steps, const Pace& pace) {
  const Step step = ptxas_step(unit, assembly, ptx);
  for (const LaidOutFile& source : step.layout.files) {
    steps.note_input(source.name);
  }
  TRY_LET(result, steps.cached(step, pace));
  if (result.reused && !step.layout.files.empty() && !step.outputs.empty()) {
    std::string cubin = result.output(step_file::cubin).read();
    if (!restamp(cubin, unit.call.folder)) {
      return steps.run(step, pace);
    }
    result.outputs[step_file::cubin] = steps.scratch().new_blob(cubin);
  }
  return std::move(result);
}

Result<StepResult> run_fatbinary(const Unit& unit, const ToolCall& call,
                                 const std::vector<Image>& images, const std::vector<Blob>& files,
                                 StepRunner& steps, const Pace& pace) {
  const Step step = fatbinary_step(unit, call, images, files);
  const Pace soon{pace.stop, at_once};
  // Packing is quicker than a look-up, unless it compresses hard.
  const bool is_slow = !images.empty() && contains(join(call.arguments, " "), "-compress");
  Result<StepResult> result = is_slow ? steps.cached(step, soon) : steps.run(step, soon);
  if (result && images.empty()) {
    return silent(std::move(*result)); // nvcc packs only the real one.
  }
  return result;
}

Result<StepResult> run_host(const Unit& unit, const Strategy& how, const GeneratedCode& code,
                            Precompiler& precompiler, StepRunner& steps, const Pace& pace) {
  TRY_LET(step, host_step(unit, how, code));
  return steps.find_or_make(step, pace, [&]() -> Result<StepResult> {
    const std::string generated = unit.plan.host->kept_stem + ".cudafe1.cpp";
    TRY_LET(result,
            how.may_precompile ? precompiler.run(step, generated, pace) : steps.run(step, pace));
    result.shows_positions = names_a_position(unit.toolkit.host, result);
    return std::move(result);
  });
}

} // namespace nvcc_lite
