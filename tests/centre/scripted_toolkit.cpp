#include "tests/centre/scripted_toolkit.h"

#include "compilers/nvcc/plan/plan_reader.h"
#include "compilers/nvcc/plan/trimming.h"
#include "source/preprocessed.h"
#include "tests/nvcc/recorded_plans.h"

#include <elf.h>

namespace nvcc_lite::testing {
namespace {

template <typename Struct>
std::string bytes_of(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// An object with a fatbin, a section of code, and one weak symbol.
std::string object_with(const std::string& fatbin, const std::string& code,
                        const std::string& symbol) {
  const std::string names = std::string("\0.nv_fatbin\0.text\0", 18) + symbol + '\0';
  Elf64_Sym weak{};
  weak.st_name = 18;
  weak.st_info = ELF64_ST_INFO(STB_WEAK, STT_FUNC);
  weak.st_shndx = 3;
  std::string body(sizeof(Elf64_Ehdr), '\0');
  std::string table = bytes_of(Elf64_Shdr{});
  const auto add = [&](Elf64_Word name, Elf64_Word type, const std::string& contents) {
    table += bytes_of(Elf64_Shdr{name, type, 0, 0, body.size(), contents.size(), 1, 0, 1, 0});
    body += contents;
  };
  add(0, SHT_STRTAB, names);
  add(1, SHT_PROGBITS, fatbin);
  add(12, SHT_PROGBITS, code);
  add(0, SHT_SYMTAB, bytes_of(Elf64_Sym{}) + bytes_of(weak));
  Elf64_Ehdr header{};
  std::string_view(ELFMAG "\2\1").copy(reinterpret_cast<char*>(header.e_ident), EI_NIDENT);
  header.e_shoff = body.size();
  header.e_shnum = 5;
  header.e_shstrndx = 1;
  return body.replace(0, sizeof header, bytes_of(header)) + table;
}

std::string input_of(const Step& step, const std::string& name) {
  const auto input = step.inputs.find(name);
  return input == step.inputs.end() ? "" : input->second.contents()->read();
}

// The lines of a text that are device code, or those that are not, with their markers.
std::string part_of(std::string_view text, bool for_device, bool with_markers) {
  std::string part;
  TextReader reader(text);
  while (const auto line = reader.next()) {
    if (line->kind == TextLine::Kind::tokens &&
        contains_any(line->text, {"global", "unroll"}) == for_device) {
      if (with_markers) {
        part += "# " + std::to_string(line->number) + " \"" + reader.file() + "\"\n";
      }
      part.append(line->text).push_back('\n');
    }
  }
  return part;
}

} // namespace

class ScriptedToolkit::Machine : public ScriptedExecutor {
public:
  bool has_spare_cores() const override { return is_idle; }

  bool is_idle = true;
};

ScriptedToolkit::ScriptedToolkit() {
  settings.shortcuts_off = {Shortcut::parking, Shortcut::precompile};
  use_plan("13.0", "-c -MD");
}

void ScriptedToolkit::use_plan(std::string_view version, std::string_view flags) {
  plan_ = *read_plan(recorded_plan(version, flags), {"/work/keep", "u.cu", "out"});
}

std::string ScriptedToolkit::text_for(const std::string& arch) const {
  return "# 1 \"u.cu\"\n# " + std::to_string(unit.first_line) + " \"u.cu\"\n" + unit.host_code +
         '\n' + unit.kernel + '\n' + (arch.empty() ? "" : unit.only_for_devices) + '\n';
}

std::string ScriptedToolkit::output_of(const Step& step, const std::string& name) const {
  const std::string device_text = input_of(step, step_file::device_text);
  const ToolCall call{.arguments = text_of(step.arguments)};
  if (name == "text.ii") {
    return text_for(step.label.arch);
  }
  if (name == step_file::module_id) {
    return '_' + Digest::of(*call.value_of("--orig_src_path_name")).hex().substr(0, 8) +
           "_4_u_cu_" + unit.id_tail;
  }
  if (name == step_file::generated) {
    return part_of(input_of(step, step_file::host_text), false, true) + "id " +
           output_of(step, step_file::module_id) + '\n';
  }
  if (name == step_file::stub) {
    const std::string kernels = part_of(device_text, true, true);
    return kernels.substr(0, kernels.find('{')) + '\n';
  }
  if (name == step_file::ptx || name == step_file::lto || name == step_file::tile_code ||
      name == step_file::device_c) {
    return ".entry " + step.label.arch + ' ' + input_of(step, step_file::module_id) +
           part_of(device_text, true, false);
  }
  if (name == step_file::cubin) {
    return "cubin of " + input_of(step, step_file::ptx) + input_of(step, step_file::tile_code);
  }
  if (name == step_file::fatbin) {
    std::string fatbin = "fatbin: ";
    for (const auto& [image, input] : step.inputs) {
      fatbin += input.contents()->read();
    }
    fatbin.resize((fatbin.size() + 7) / 8 * 8 +
                  (unit.fatbin_is_odd && !step.inputs.empty() ? 1 : 0));
    return fatbin;
  }
  if (name == step_file::fatbin_c) {
    return "\".quad " + replace_all(output_of(step, step_file::fatbin), "\n", "\1");
  }
  const std::string code = input_of(step, plan_.host->kept_stem + ".cudafe1.cpp");
  const std::string fatbin_c = input_of(step, step_file::fatbin_c);
  return object_with(fatbin_c.empty() ? "" : replace_all(fatbin_c.substr(7), "\1", "\n"),
                     input_of(step, step_file::tile_fatbin_c) + part_of(code, false, false),
                     replace_all(unit.visible_symbol, "ID", split(code).back()));
}

Result<StepResult> ScriptedToolkit::run(const Step& step, ScratchFolder& scratch) {
  const std::string label = step.label.text();
  {
    const std::lock_guard lock(mutex_);
    ran_.push_back(label == "fatbinary" && step.inputs.empty() ? "empty fatbin" : label);
  }
  if (label == "self-check" && fails_self_checks) {
    return Failure{Bypass::compile_failed, label, Rejection()};
  }
  if (const auto error = unit.errors.find(label); error != unit.errors.end()) {
    return Failure{Bypass::compile_failed, label, Rejection{2, {"", error->second}}};
  }
  StepResult result;
  if (const auto warning = unit.warnings.find(label); warning != unit.warnings.end()) {
    result.diagnostics.err = warning->second;
  }
  if (label == "host" && contains(result.diagnostics.err, "LINE")) {
    const Words marker = split(input_of(step, plan_.host->kept_stem + ".cudafe1.cpp"));
    result.diagnostics.err = replace_all(result.diagnostics.err, "LINE", marker.at(1));
  }
  if (step.label.name == "tileiras") {
    result.accesses.add(Access{"/cuda/libnvvm.so", reading});
    result.accesses.effects.variables = {"CUDA_HOME"};
  }
  for (const std::string& name : step.outputs) {
    result.outputs[name] = scratch.new_blob(output_of(step, name));
  }
  return result;
}

BuildOutcome ScriptedToolkit::build() {
  ran_.clear();
  Machine machine;
  machine.is_idle = has_spare_cores;
  OneCall parts(lasting_, machine, {.settings = settings});
  const Digest identity = Digest::of("the unit");
  parts.history.load(parts.cache, identity, "u.cu");
  machine.script = [&](const Step& step, const Pace&) {
    parts.history.note(step.label.text(), {});
    return run(step, parts.scratch);
  };
  Toolkit toolkit;
  for (const auto& [tool, name] : {std::pair(&toolkit.cudafe, "cudafe++"),
                                   {&toolkit.cicc, "cicc"},
                                   {&toolkit.ptxas, "ptxas"},
                                   {&toolkit.fatbinary, "fatbinary"}}) {
    *tool = {name, Digest::of(name)};
  }
  const Unit described{
      parts.call, trim(plan_, resolve_targets(settings.archs, {})), toolkit, {}, {}, identity};
  Texts texts(described.plan, [&](const HostCall& pass, const Pace& pace) {
    return preprocess(described, pass, Roots(), parts.steps, pace);
  });
  SelfChecks checks(described, parts.use, parts.steps, verdicts_);
  BuildOutcome outcome =
      nvcc_lite::build(described, texts, parts.cache, parts.steps, checks, headers_);
  parts.history.save(parts.cache);
  inputs = parts.inputs.all();
  return outcome;
}

std::string ScriptedToolkit::steps() const {
  Words labels = ran_;
  std::erase_if(labels, [](const std::string& label) {
    return starts_with_any(label, {"preprocess", "self-check"});
  });
  std::ranges::sort(labels);
  return join(labels, ", ");
}

unsigned ScriptedToolkit::count(const std::string& label) const {
  return std::ranges::count(ran_, label);
}

} // namespace nvcc_lite::testing
