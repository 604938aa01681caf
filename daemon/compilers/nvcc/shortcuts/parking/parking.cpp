#include "compilers/nvcc/shortcuts/parking/parking.h"

#include "compilers/shared/layouts.h"
#include "source/markers.h"

namespace nvcc_lite {
namespace {

bool resumes_alike(const Result<StepResult>& fresh, const Result<StepResult>& resumed) {
  return fresh && resumed && resumed->resumed && fresh->diagnostics == resumed->diagnostics &&
         std::ranges::all_of(fresh->outputs, [&](const auto& output) {
           return output.second.read() == resumed->output(output.first).read();
         });
}

// Parks the tool in one text, and resumes it with another that has the same header.
Result<bool> trial(SelfChecks& checks, const std::function<Step(std::string_view)>& step_for,
                   const std::string& input) {
  const auto resumable = [&](std::string_view text) {
    Step step = step_for(text);
    step.resumable = {input, find_seams, true};
    return step;
  };
  const std::string other = replace_all(sample_unit, "unroll 2", "unroll 4");
  TRY(checks.run(resumable(sample_unit)));
  return resumes_alike(checks.run(step_for(other)), checks.run(resumable(other)));
}

} // namespace

bool parking_works(const Unit& unit, SelfChecks& checks) {
  if (!unit.call.settings.takes(Shortcut::parking) || unit.toolkit.has_scripts) {
    return false;
  }
  return checks.passes("parking", [&]() -> Result<bool> {
    TRY_LET(cicc_resumes, trial(checks, std::bind_front(&SelfChecks::sample_step, &checks),
                                step_file::device_text));
    if (!cicc_resumes || !unit.plan.host) {
      return cicc_resumes;
    }
    return trial(checks, std::bind_front(&SelfChecks::sample_cudafe_step, &checks),
                 step_file::host_text);
  });
}

void make_resumable(Step& front_end, const std::string& text, const Unit& unit,
                    const ModuleNaming& naming, ScratchFolder& scratch) {
  front_end.resumable = {text, find_seams, unit.call.settings.always_park};
  if (naming.scope != ModuleNaming::Scope::any_unit) {
    return; // It can share a start with its own earlier versions, which have the same markers.
  }
  Input& input = front_end.inputs.at(text);
  input.view += " with delayed markers";
  input.contents = [whole = std::move(input.contents), &scratch]() -> Result<Blob> {
    TRY_LET(blob, whole());
    return scratch.new_blob(delay_markers(blob.map().text()));
  };
}

std::string generated_code_for_unit(std::string_view generated, const ModuleNaming& naming) {
  const std::string first_marker = "# 1 " + marker_literal(neutral_source) + '\n';
  return replace_all(generated, first_marker, "# 1 " + marker_literal(naming.source) + '\n');
}

Result<StepResult> result_for_unit(Result<StepResult> front_end, const ModuleNaming& naming) {
  if (front_end || !front_end.failure().rejection) {
    return front_end;
  }
  const auto summary = [](const std::string& file) {
    return " detected in the compilation of \"" + file + "\".\n";
  };
  Failure failure = front_end.failure();
  std::string& said = failure.rejection->diagnostics.err;
  said = replace_all(said, summary(naming.told_file()), summary(naming.source));
  return failure;
}

} // namespace nvcc_lite
