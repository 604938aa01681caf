#include "compilers/nvcc/plan_reader.h"

#include "common/paths.h"
#include "compilers/nvcc/tool_flags.h"
#include "compilers/shared/options_file.h"
#include "engine/process.h"

#include <functional>
#include <map>
#include <utility>

namespace nvcc_lite {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) {
    throw Abandoned({Bypass::unknown_plan, std::string(what)});
  }
}

Arch arch_named(std::string_view name) {
  const std::optional<Arch> arch = Arch::parse(name);
  require(arch.has_value(), name);
  return *arch;
}

std::string stem_of(std::string_view source) {
  std::string stem(without_extension(file_name(source)).substr(0, 100));
  std::ranges::replace_if(stem, std::not_fn(is_identifier_char), '_');
  return stem.empty() ? "unit" : stem;
}

class PlanReader {
public:
  explicit PlanReader(const PlanContext& context)
      : context_(context), environment_(context.environment), plan_{{stem_of(context.source)}} {}

  Plan read(std::string_view text) && {
    while (!text.empty()) {
      const std::string_view line = take_line(text);
      if (line.starts_with("#$ ")) {
        read_line(line.substr(3));
      } else {
        require(order_ == 0, line);
        plan_.notices.append(line).push_back('\n');
      }
    }
    if (!plan_.host && passes_.size() == 1 && passes_.begin()->first.ends_with(".cpp4.ii")) {
      plan_.listing_pass = take_pass(passes_.begin()->first);
    }
    require(finished_ && passes_.empty() && !plan_.devices.empty(), "the plan is not complete");
    require(plan_.fatbinary || (plan_.devices.size() == 1 && plan_.assemblies.size() <= 1),
            "the plan has several results");
    require(!plan_.host || (plan_.fatbinary && has_stub_ && plan_.host->compile.order != 0),
            "the host side is not complete");
    return std::move(plan_);
  }

private:
  void read_line(std::string_view line) {
    const std::string_view name = line.substr(0, line.find('='));
    if (name != line && !name.empty() && std::ranges::all_of(name, is_identifier_char)) {
      require(order_ == 0, line);
      environment_.set(name, line.substr(name.size() + 1));
      plan_.variables.emplace_back(line);
    } else if (!line.starts_with("-- Filter Dependencies --")) {
      // With --threads, nvcc gathers each step's output in files.
      const bool redirected = contains(line, "_stdout 2>") && trim(line).ends_with("_stderr");
      const auto words =
          split_shell(redirected ? line.substr(0, line.rfind(" > ")) : line, environment_);
      require(words && words->size() > 1 && !finished_, line);
      read_step({words->front(), {words->begin() + 1, words->end()}, ++order_});
    }
  }

  void read_step(ToolCall call) {
    const std::string tool(file_name(call.program));
    if (tool == "cudafe++") {
      read_cudafe(std::move(call));
    } else if (tool == "cicc") {
      read_cicc(std::move(call));
    } else if (tool == "ptxas") {
      read_ptxas(std::move(call));
    } else if (tool == "fatbinary") {
      read_fatbinary(std::move(call));
    } else {
      require(plan_.host_program.empty() || plan_.host_program == call.program, tool);
      plan_.host_program = call.program;
      read_host_step(call);
    }
  }

  bool is_kept(std::string_view word) const { return word.starts_with(context_.keep_folder + '/'); }

  // The one kept file with this suffix, under nvcc's name.
  std::string kept(const ToolCall& call, std::string_view suffix) const {
    Words found;
    std::ranges::copy_if(call.arguments, std::back_inserter(found), [&](const std::string& word) {
      return is_kept(word) && word.ends_with(suffix);
    });
    require(found.size() == 1, call.program + " has no single " + std::string(suffix));
    return found[0];
  }

  void finish(DeviceTool tool, ToolCall& call) const {
    for (std::string& word : call.arguments) {
      for (const char* suffix :
           {".cpp4.ii", ".cpp1.ii", ".cudafe1.cpp", ".cudafe1.c", ".cudafe1.stub.c", ".cudafe1.gpu",
            ".module_id", ".ptx", ".ltoir", ".cubin"}) {
        word = is_kept(word) && word.ends_with(suffix) ? in_step_folder(plan_.names.with(suffix))
                                                       : word;
      }
      require(!contains(word, context_.keep_folder), word);
    }
    if (auto refusal = check_tool_flags(tool, call)) {
      throw Abandoned(*refusal);
    }
  }

  HostCall take_pass(const std::string& text) {
    auto pass = passes_.extract(text);
    require(!pass.empty(), text);
    return std::move(pass.mapped());
  }

  std::size_t maker_of(const std::string& file) const {
    const auto found = makers_.find(file);
    require(found != makers_.end(), file);
    return found->second;
  }

  void read_host_step(const ToolCall& call) {
    Words words = call.arguments;
    const bool preprocesses = std::erase(words, "-E") == 1;
    Expected<HostFlags> flags = read_host_flags(words);
    if (!flags) {
      throw Abandoned(flags.refusal());
    }
    const Words inputs = values_of(*flags, HostEffect::input);
    const Words outputs = values_of(*flags, HostEffect::output);
    require(inputs.size() == 1 && outputs.size() == 1 && !has_flag(*flags, {"-M"}), call.program);
    std::erase_if(*flags, [&](const HostFlag& flag) {
      return flag.effect == HostEffect::output || flag.effect == HostEffect::compile ||
             (flag.effect == HostEffect::input && !preprocesses);
    });
    if (preprocesses) {
      require(inputs[0] == context_.source && is_kept(outputs[0]), inputs[0]);
      require(passes_.emplace(outputs[0], HostCall{std::move(*flags), call.order}).second,
              outputs[0]);
    } else {
      require(plan_.host && inputs[0] == generated_ && outputs[0] == context_.output, inputs[0]);
      plan_.host->compile = {std::move(*flags), call.order};
      finished_ = true;
    }
  }

  void read_cudafe(ToolCall call) {
    require(!plan_.host && plan_.devices.empty() && has(call.arguments, "--gen_module_id_file"),
            call.program);
    generated_ = kept(call, ".cudafe1.cpp");
    stub_ = call.value_of("--stub_file_name").value_or("");
    call.set("--stub_file_name", plan_.names.stub());
    HostCall pass = take_pass(kept(call, ".cpp4.ii"));
    finish(DeviceTool::front_end, call);
    plan_.host = {std::move(pass), std::move(call)};
  }

  void read_cicc(ToolCall call) {
    DevicePlan device{arch_named(call.value_of("-arch").value_or("")),
                      take_pass(kept(call, ".cpp1.ii"))};
    const bool makes_id = has(call.arguments, "--gen_module_id_file");
    require(makes_id == (!plan_.host && plan_.devices.empty()), call.program);
    // With no host side, nothing joins the archs' names, so none has to wait for the first's id.
    if (!plan_.host && !makes_id) {
      call.arguments.insert(std::ranges::find(call.arguments, "--module_id_file_name"),
                            "--gen_module_id_file");
    }
    if (plan_.host && call.value_of("--stub_file_name") == context_.keep_folder + '/' + stub_) {
      plan_.host->stub_device = plan_.devices.size();
      has_stub_ = true;
    }
    call.set("--include_file_name", plan_.names.fatbin_c());
    for (const std::string_view flag : {"-o", "-olto"}) {
      if (const auto file = call.value_of(flag)) {
        const bool lto = flag == "-olto" || has(call.arguments, "-lto");
        device.products.push_back(lto ? plan_.names.lto()
                                  : has(call.arguments, "--emit-optix-ir")
                                      ? plan_.names.with(".optixir")
                                      : plan_.names.ptx());
        note_output(*file, plan_.devices.size());
        call.set(flag, in_step_folder(device.products.back()));
      }
    }
    require(!device.products.empty(), call.program);
    finish(DeviceTool::front_end, call);
    device.cicc = std::move(call);
    plan_.devices.push_back(std::move(device));
  }

  void read_ptxas(ToolCall call) {
    const auto arch = std::ranges::find_if(
        call.arguments, [](const std::string& word) { return word.starts_with("-arch="); });
    require(arch != call.arguments.end(), call.program);
    Assembly assembly{arch_named(arch->substr(6)), maker_of(kept(call, ".ptx"))};
    if (const auto file = call.value_of("-o")) {
      note_output(*file, plan_.assemblies.size());
      call.set("-o", in_step_folder(plan_.names.cubin()));
    }
    finish(DeviceTool::ptxas, call);
    assembly.ptxas = std::move(call);
    plan_.assemblies.push_back(std::move(assembly));
  }

  void read_image(const std::string& word) {
    const std::size_t file = word.find(",file=");
    const Words fields = split(word.substr(0, file), "=,");
    require(file != std::string::npos && fields.size() == 5 && fields[1] == "kind" &&
                is_one_of(fields[2], {"elf", "ptx", "nvvm"}) && fields[3] == "sm",
            word);
    const std::string name = word.substr(file + 6);
    const Image::Kind kind = fields[2] == "elf"   ? Image::Kind::cubin
                             : fields[2] == "ptx" ? Image::Kind::ptx
                                                  : Image::Kind::lto;
    const bool cubin = kind == Image::Kind::cubin;
    const std::size_t maker = maker_of(name);
    require(name.ends_with(cubin                      ? ".cubin"
                           : kind == Image::Kind::ptx ? ".ptx"
                                                      : ".ltoir") &&
                maker < (cubin ? plan_.assemblies.size() : plan_.devices.size()),
            word);
    plan_.images.push_back({kind, arch_named(fields[4]),
                            cubin ? plan_.assemblies[maker].device : maker, cubin ? maker : 0,
                            word.substr(0, file + 6)});
  }

  void read_fatbinary(ToolCall call) {
    require(!plan_.fatbinary, call.program);
    for (std::string& word : std::exchange(call.arguments, {})) {
      if (word.starts_with("--image3=")) {
        read_image(word);
        continue;
      }
      if (word.starts_with("--create=")) {
        note_output(word.substr(9), 0);
        word = "--create=" + in_step_folder(plan_.names.fatbin());
      } else if (word.starts_with("--embedded-fatbin=")) {
        word = "--embedded-fatbin=" + in_step_folder(plan_.names.fatbin_c());
      }
      call.arguments.push_back(std::move(word));
    }
    require(!plan_.images.empty(), call.program);
    finish(DeviceTool::fatbinary, call);
    plan_.fatbinary = std::move(call);
  }

  void note_output(const std::string& file, std::size_t maker) {
    finished_ = !is_kept(file);
    require(!finished_ || (file == context_.output && !plan_.host), file);
    require(makers_.emplace(file, maker).second, file);
  }

  const PlanContext& context_;
  Environment environment_;
  Plan plan_;
  unsigned order_ = 0;
  std::map<std::string, HostCall> passes_;    // By their text, until a front end reads it.
  std::map<std::string, std::size_t> makers_; // From a file to its device or assembly.
  std::string generated_;
  std::string stub_;
  bool has_stub_ = false;
  bool finished_ = false;
};

} // namespace

Expected<Plan> read_plan(std::string_view text, const PlanContext& context) {
  try {
    return PlanReader(context).read(text);
  } catch (const Abandoned& abandoned) {
    return abandoned.refusal;
  }
}

} // namespace nvcc_lite
