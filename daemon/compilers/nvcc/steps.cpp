#include "compilers/nvcc/steps.h"

#include "common/util/files.h"
#include "compilers/host/steps.h"
#include "compilers/nvcc/images/line_table.h"
#include "compilers/nvcc/shortcuts/kernel_free/kernel_free.h"
#include "compilers/nvcc/shortcuts/parking/parking.h"
#include "compilers/shared/layouts.h"
#include "source/generated.h"

namespace nvcc_lite {
namespace {

const std::string checkout_input = "the checkout";

Step front_end_step(const Unit& unit, const Strategy& how, StepLabel label, const Tool& tool,
                    const ToolCall& call) {
  Step step = unit.toolkit.step(std::move(label), tool, how.naming.applied_to(call));
  // The source's folder shows only among the positions, and an exact text names it.
  for (std::size_t at = 1; at < step.arguments.size(); ++at) {
    if (step.arguments[at - 1].text == "--orig_src_file_name") {
      step.arguments[at].keyed = file_name(step.arguments[at].text);
    }
  }
  if (may_show_positions(call, how)) {
    step.in_callers_folder = true; // It makes file names absolute.
    step.inputs[checkout_input] = {"its paths", unit.checkout};
  }
  return step;
}

// Under --source-in-ptx, cicc opens the files that the line markers name, and copies from them.
void let_read_sources(Step& cicc, const Unit& unit, const Text& text) {
  Key sources("sources");
  for (const TextFile& file : text.summary.files) {
    const auto bytes = read_file(absolute_in(unit.call.folder, file.name));
    sources.add(file.name, bytes ? Digest::of(*bytes) : Digest());
  }
  cicc.inputs["the sources"] = {"bytes", sources.digest()};
  cicc.locality = Locality::local;
  cicc.stays_here = true;
}

Status check_includes(std::string_view generated) {
  for (const std::string& header : includes_in(generated)) {
    if (!is_one_of(header, {step_file::stub, step_file::fatbin_c, step_file::tile_fatbin_c,
                            "crt/host_runtime.h"})) {
      return Failure{Bypass::unknown_plan, "generated code includes " + header};
    }
  }
  return Done();
}

// A file that both name has to keep its positions in both, for a diagnostic to stay true.
void merge_files(std::vector<TextFile>& files, const std::vector<TextFile>& more) {
  for (const TextFile& file : more) {
    if (const auto known = std::ranges::find(files, file.name, &TextFile::name);
        known != files.end()) {
      known->positions = Digest::of(encode(Digest{known->positions, file.positions})).low;
    } else {
      files.push_back(file);
    }
  }
}

} // namespace

bool may_show_positions(const ToolCall& front_end, const Strategy& how) {
  return front_end.positions || (!front_end.unknown.empty() && !how.keys_by_tokens);
}

std::string end_of_error_summary(std::string_view source) {
  return " in the compilation of \"" + std::string(source) + "\".\n";
}

Step cudafe_step(const Unit& unit, const Strategy& how, const Text& text, ScratchFolder& scratch) {
  ToolCall call = unit.plan.host.value().cudafe;
  if (how.route == Route::host_direct) {
    call = with_warnings_of_cicc(std::move(call));
  }
  Step step = front_end_step(unit, how, step_label(StepKind::cudafe), unit.toolkit.cudafe, call);
  step.inputs[step_file::host_text] =
      input_of(text.summary, how.positions == Strategy::Positions::keyed, text.contents);
  step.layout = layout_of(text.summary, Layout::Quoting::nothing);
  step.needs_current_positions = how.positions == Strategy::Positions::current;
  step.outputs = {step_file::generated, step_file::module_id};
  step.outputs_hold_source = true;
  if (how.parks) {
    make_resumable(step, step_file::host_text, unit, how.naming, scratch);
  }
  return step;
}

bool device_shows_positions(const DevicePlan& device, const Text& text) {
  return device.cicc.positions || text.summary.reads_positions;
}

Step cicc_step(const Unit& unit, const Strategy& how, const DevicePlan& device, const Text& text,
               const std::optional<Blob>& module_id, ScratchFolder& scratch) {
  Step step = front_end_step(unit, how, step_label(StepKind::cicc, label_of(device.arch)),
                             unit.toolkit.cicc, device.cicc);
  step.inputs[step_file::device_text] = input_of(
      text.summary, !how.keys_by_tokens || device_shows_positions(device, text), text.contents);
  step.layout = layout_of(text.summary, Layout::Quoting::nothing);
  step.outputs = device.products;
  if (has(device.cicc.arguments, "-show-src")) {
    let_read_sources(step, unit, text);
  }
  if (module_id) {
    step.inputs[step_file::module_id] = Input::exact(*module_id);
    append(step.outputs, {step_file::stub, step_file::device_c});
  }
  if (how.parks) {
    make_resumable(step, step_file::device_text, unit, how.naming, scratch);
  }
  return step;
}

Step with_other_markers(Step cicc, const Blob& text) {
  cicc.inputs[step_file::device_text] = Input::exact(text);
  cicc.inputs.erase(checkout_input);
  cicc.in_callers_folder = false;
  cicc.layout = {};
  // The IR records the source's name, of which only the key's part may show.
  for (StepWord& word : cicc.arguments) {
    word.text = word.keyed.value_or(word.text);
  }
  if (cicc.resumable) {
    cicc.resumable->has_real_names = false;
  }
  return cicc;
}

Step as_front_end(Step cicc, StepKind kind) {
  cicc.label = step_label(kind, cicc.label.arch);
  std::erase_if(cicc.arguments, [](const StepWord& word) {
    return is_one_of(word.text, {"-O0", "-O1", "-O2", "-O3"});
  });
  append(cicc.arguments, {"-lto", "-O0"});
  return cicc;
}

Step ptxas_step(const Unit& unit, const Assembly& assembly, const Blob& ptx) {
  Step step = unit.toolkit.step(step_label(StepKind::ptxas, label_of(assembly.arch)),
                                unit.toolkit.ptxas, assembly.ptxas);
  step.ignores_full_disk = true;
  step.inputs[step_file::ptx] = Input::exact(ptx);
  if (assembly.ptxas.value_of("-o")) {
    step.outputs = {step_file::cubin};
  }
  const Words sources = files_named_in(ptx.map().text());
  if (!sources.empty()) {
    step.locality = Locality::local;
    step.stays_here = true; // It records the times of the sources.
    step.inputs["the line table's files"] = {"the widths of their stamps",
                                             digest_of_stamp_widths(sources, unit.call.folder)};
  }
  for (const std::string& name : sources) {
    step.layout.files.push_back({name});
  }
  return step;
}

const std::string& file_of(const Image& image) {
  static const std::array files{step_file::cubin, step_file::ptx, step_file::lto,
                                step_file::tile_code};
  return files.at(static_cast<std::size_t>(image.kind));
}

Step fatbinary_step(const Unit& unit, const ToolCall& call, const std::vector<Image>& images,
                    const std::vector<Blob>& files) {
  Step step = unit.toolkit.step(step_label(StepKind::fatbinary), unit.toolkit.fatbinary, call);
  step.stays_here = true; // Sending its inputs would take longer than it does.
  step.ignores_full_disk = true;
  for (std::size_t index = 0; index < images.size(); ++index) {
    const Image& image = images[index];
    const std::string name = std::to_string(index) + file_of(image).substr(step_file::stem.size());
    step.arguments.emplace_back(image.flag + in_step_folder(name));
    step.inputs[name] = Input::exact(files.at(index));
  }
  step.outputs = {step_file::fatbin};
  if (unit.plan.host) {
    step.outputs.push_back(step_file::fatbin_c);
  }
  return step;
}

Result<Step> host_step(const Unit& unit, const Strategy& how, const GeneratedCode& code) {
  const HostFlags& flags = unit.plan.host.value().compile.flags;
  const bool keys_positions = how.positions == Strategy::Positions::keyed;
  Step step = compile_step(unit.toolkit.host, flags, unit.call,
                           how.object_shows_paths ? std::optional(unit.checkout) : std::nullopt);
  // The name shows in the object. With this one, `verify` can compare every byte with nvcc's.
  const std::string name = unit.plan.host->kept_stem + ".cudafe1.cpp";
  step.arguments.emplace_back(in_step_folder(name));
  append(step.variables, unkeyed(unit.toolkit.variables));
  step.inputs["the macros"] = {"their text", Digest::of(encode(macro_definitions(flags)))};
  step.inputs["the runtime's headers"] = {"bytes", unit.runtime_headers};
  step.inputs[step_file::fatbin_c] = Input::exact(code.fatbin_c);
  if (code.tile_fatbin_c) {
    step.inputs[step_file::tile_fatbin_c] = Input::exact(*code.tile_fatbin_c);
  }

  TextSummary both;
  for (const auto& [input, blob] : {std::pair(name, code.host), {step_file::stub, code.stub}}) {
    const MappedFile mapped = blob.map();
    TRY(check_includes(mapped.text()));
    const TextSummary summary = summarize(mapped.text(), TextKind::generated);
    step.inputs[input] =
        input_of(summary, keys_positions, [copy = blob] { return Result<Blob>(copy); });
    // No pass has read what the assembler includes, so no key stands for it.
    step.has_unkeyed_inputs |= summary.includes_binary;
    merge_files(both.files, summary.files);
  }
  step.stays_here |= step.has_unkeyed_inputs;
  step.layout = layout_of(both, Layout::Quoting::quoted_lines);
  return step;
}

} // namespace nvcc_lite
