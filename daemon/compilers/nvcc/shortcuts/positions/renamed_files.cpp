#include "compilers/nvcc/shortcuts/positions/renamed_files.h"

#include "common/util/escapes.h"
#include "compilers/nvcc/steps.h"
#include "source/stand_ins.h"

namespace nvcc_lite {
namespace {

const std::string line_table_flag = "-generate-line-info";

// cicc makes the names in the PTX absolute, and leaves those in the stub and its messages alone.
StepResult with_real_names(StepResult result, const RenamedText& renamed, std::string_view folder,
                           ScratchFolder& scratch) {
  Diagnostics& said = result.diagnostics;
  said = {renamed.with_real_names(said.out), renamed.with_real_names(said.err)};
  for (auto& [name, blob] : result.outputs) {
    blob = scratch.new_blob(
        renamed.with_real_names(blob.map().text(), name == step_file::ptx ? folder : ""));
  }
  return result;
}

std::string summary_from(const Step& cicc) {
  const ToolCall call{.arguments = text_of(cicc.arguments)};
  return end_of_error_summary(call.value_of("--orig_src_file_name").value_or(""));
}

// Only the front end ends its errors with a summary. The optimiser may spell names in other ways.
bool is_front_ends_rejection(const Failure& failure, const Step& cicc) {
  return failure.rejection && failure.rejection->diagnostics.err.ends_with(summary_from(cicc));
}

Result<bool> gives_the_same(SelfChecks& checks) {
  const auto run = [&](std::string_view text) {
    Step step = checks.sample_step(text);
    step.arguments.emplace_back(line_table_flag);
    step.outputs = {step_file::ptx, step_file::stub};
    return checks.run(step);
  };
  const std::string text = replace_all(replace_all(sample_unit, "sample.h", "/far/../sample.h"),
                                       "sample.cu", "./a//sample.cu") +
                           "__attribute__((global)) void lax() { int unused; }\n";
  const RenamedText renamed = RenamedText::of(text, nothing_is_installed).value();
  TRY_LET(plain, run(text));
  TRY_LET(ours, run(renamed.text));
  return are_alike(
      plain, with_real_names(std::move(ours), renamed, closed_working_folder, checks.scratch()));
}

} // namespace

bool renaming_works(SelfChecks& checks) {
  return checks.passes("renamed files", [&] { return gives_the_same(checks); });
}

bool can_rename_files(const Unit& unit, SelfChecks& checks) {
  const Plan& plan = unit.plan;
  if (!plan.has_front_end_flag({line_table_flag}) || plan.writes_ir() ||
      plan.has_front_end_flag({"-g", "--debug_mode", "-inline-info", "-show-src"}) ||
      plan.has_unknown_front_end_flags() || unit.toolkit.has_scripts ||
      needs_escapes(unit.call.surroundings.shown_folder)) {
    return false;
  }
  return renaming_works(checks);
}

Result<StepResult>
run_with_renamed_files(const Step& cicc, const Unit& unit, StepRunner& steps,
                       const std::function<Result<StepResult>(const Step&)>& run) {
  TRY_LET(text, cicc.inputs.at(step_file::device_text).contents());
  const std::optional<RenamedText> renamed =
      RenamedText::of(text.map().text(), std::bind_front(&Toolkit::is_installed, &unit.toolkit));
  if (!renamed) {
    return run(cicc);
  }
  const Step step = with_other_markers(cicc, steps.scratch().new_blob(renamed->text));
  std::optional<StepResult> result = steps.find(step);
  if (result) {
    steps.note_reused(step.label, StepSource::cached, result->cost);
  } else {
    Result<StepResult> made = run(step);
    if (!made) {
      Failure failure = made.failure();
      if (!is_front_ends_rejection(failure, step)) {
        return run(cicc);
      }
      std::string& said = failure.rejection->diagnostics.err;
      said = replace_all(renamed->with_real_names(said), summary_from(step), summary_from(cicc));
      return failure;
    }
    result = std::move(*made);
    result->outputs.erase(step_file::device_c);
    steps.store(step, *result);
  }
  result->provenance = {cicc.layout.exact};
  return with_real_names(std::move(*result), *renamed, unit.call.surroundings.shown_folder,
                         steps.scratch());
}

} // namespace nvcc_lite
