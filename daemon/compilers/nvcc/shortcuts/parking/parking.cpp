#include "compilers/nvcc/shortcuts/parking/parking.h"

#include "common/util/escapes.h"
#include "compilers/nvcc/steps.h"
#include "compilers/shared/layouts.h"
#include "source/markers.h"

namespace nvcc_lite {
namespace {

// In a line table, cicc puts the working folder before a relative name.
std::string stand_in_name(const ModuleNaming& naming) {
  const bool is_absolute = naming.has_line_table && naming.source.starts_with('/');
  return std::string(is_absolute ? "/" : "").append(nameless_source);
}

// Only in line markers and in PTX's table of files. Elsewhere it would be the user's own string.
std::string with_file_renamed(std::string_view text, std::string_view from, std::string_view to) {
  std::string renamed;
  renamed.reserve(text.size());
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = find_in(text, from, at)) != std::string_view::npos;
       at += from.size()) {
    const std::string_view line = text.substr(text.rfind('\n', at) + 1);
    if (starts_with_any(line, {"# ", "#line ", "\t.file"})) {
      renamed.append(text.substr(copied, at - copied)).append(to);
      copied = at + from.size();
    }
  }
  return renamed.append(text.substr(copied));
}

// Generated code has the id only in the names of anonymous namespaces. In a mangled name, the
// lengths before it would have to change too.
Result<Blob> with_id_replaced(const Blob& output, std::string_view prefix,
                              const ModuleNaming& naming, ScratchFolder& scratch) {
  const std::string told = head_of_id(naming.told_path(), naming.told_file());
  const std::string own = head_of_id(naming.hashed_path(), naming.source);
  const MappedFile mapped = output.map();
  const std::string_view text = mapped.text();
  if (!contains(text, told)) {
    return output;
  }
  for (std::size_t at = 0; (at = find_in(text, told, at)) != std::string_view::npos; ++at) {
    const std::string_view before = text.substr(0, at);
    if (!before.ends_with(prefix) ||
        (at > prefix.size() && is_identifier_char(before[at - prefix.size() - 1]))) {
      return Failure{Bypass::unknown_plan, "cudafe++ put the module id inside a name"};
    }
  }
  return scratch.new_blob(replace_all(text, told, own));
}

Result<bool> gets_its_name_back(SelfChecks& checks) {
  const ModuleNaming naming{.source = "my-$ sample.2.cu", .nameless = true};
  const auto step_for = [&](std::string_view text, const std::string& path) {
    Step step = checks.sample_cudafe_step(text);
    ToolCall call{.arguments = text_of(step.arguments)};
    call.set("--orig_src_file_name", std::string(file_name(path)));
    call.set("--orig_src_path_name", path);
    step.arguments = keyed(call.arguments);
    return step;
  };
  const std::string text =
      replace_all(sample_unit, "sample.cu", naming.source) + "static int unused = 1;\n";
  TRY_LET(named, checks.run(step_for(text, naming.hashed_path())));
  const Step told = step_for(delay_markers(text, std::string(nameless_source)), naming.told_path());
  TRY_LET(renamed, with_own_name(checks.run(told), naming, checks.scratch()));
  TRY_LET(nameless, with_own_id(std::move(renamed), naming, checks.scratch()));
  return are_alike(named, nameless);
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
  const Result<StepResult> fresh = checks.run(step_for(other));
  const Result<StepResult> resumed = checks.run(resumable(other));
  return fresh && resumed && resumed->resumed && are_alike(*fresh, *resumed);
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
    TRY_LET(cudafe_resumes, trial(checks, std::bind_front(&SelfChecks::sample_cudafe_step, &checks),
                                  step_file::host_text));
    return cudafe_resumes ? gets_its_name_back(checks) : false;
  });
}

bool can_go_nameless(const Plan& plan, const Text& text) {
  // Debug information, IR and relocatable code hold the name or the id in forms of their own.
  if (!plan.host || plan.writes_ir() || plan.is_device_linked() ||
      plan.has_front_end_flag({"--debug_mode"})) {
    return false;
  }
  // With these, a front end may open the files that the line markers name.
  if (plan.has_front_end_flag({"-show-src"}) || !plan.host->cudafe.unknown.empty() ||
      !plan.devices[0].cicc.unknown.empty()) {
    return false;
  }
  const TextSummary& summary = text.summary;
  if (summary.reads_positions || summary.needs_source_name || summary.files.empty() ||
      summary.files[0].name != plan.source || needs_escapes(plan.source)) {
    return false;
  }
  // The front end gives some warnings only in the source, which it knows by name. It might know
  // another spelling too.
  const auto is_namesake = [&](const TextFile& file) {
    return file_name(file.name) == file_name(plan.source);
  };
  return std::ranges::count_if(summary.files, is_namesake) == 1;
}

void make_resumable(Step& front_end, const std::string& text, const Unit& unit,
                    const ModuleNaming& naming, ScratchFolder& scratch) {
  front_end.resumable = {text, find_seams, unit.call.settings.always_park};
  if (!naming.nameless) {
    return;
  }
  front_end.inputs["the source"] = {"its name", Digest::of(file_name(naming.source))};
  Input& input = front_end.inputs.at(text);
  // The fingerprint and the real run both ask for it, one after the other.
  input.contents = [whole = std::move(input.contents), &scratch, name = stand_in_name(naming),
                    made = std::make_shared<std::optional<Blob>>()]() -> Result<Blob> {
    if (!*made) {
      TRY_LET(blob, whole());
      *made = scratch.new_blob(delay_markers(blob.map().text(), name));
    }
    return **made;
  };
}

Result<StepResult> with_own_name(Result<StepResult> front_end, const ModuleNaming& naming,
                                 ScratchFolder& scratch) {
  if (!naming.nameless) {
    return front_end;
  }
  const std::string stand_in = stand_in_name(naming);
  if (!front_end) {
    Failure failure = front_end.failure();
    if (failure.rejection) {
      std::string& said = failure.rejection->diagnostics.err;
      said = replace_all(said, end_of_error_summary(naming.told_file()),
                         end_of_error_summary(stand_in));
      said = replace_all(said, stand_in, naming.source);
    }
    return failure;
  }
  Diagnostics& said = front_end->diagnostics;
  said = {replace_all(said.out, stand_in, naming.source),
          replace_all(said.err, stand_in, naming.source)};
  for (auto& [name, blob] : front_end->outputs) {
    if (const MappedFile output = blob.map(); contains(output.text(), stand_in)) {
      blob = scratch.new_blob(with_file_renamed(output.text(), stand_in, naming.source));
    }
  }
  return front_end;
}

Result<StepResult> with_own_id(StepResult cudafe, const ModuleNaming& naming,
                               ScratchFolder& scratch) {
  if (!naming.nameless) {
    return cudafe;
  }
  for (auto& [name, blob] : cudafe.outputs) {
    const std::string_view prefix = name == step_file::module_id ? "_" : "_GLOBAL__N__";
    TRY_LET(replaced, with_id_replaced(blob, prefix, naming, scratch));
    blob = std::move(replaced);
  }
  return cudafe;
}

} // namespace nvcc_lite
