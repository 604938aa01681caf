#include "compilers/nvcc/direct_route.h"

#include "common/files.h"
#include "compilers/gcc/step_key.h"
#include "compilers/shared/elf.h"

namespace nvcc_lite {
namespace {

bool tests_the_arch(std::string_view text) {
  return contains_any(text, {"CUDA_ARCH", "NV_IF_", "NV_DISPATCH_", "NV_IS_", "NV_PROVIDES_",
                             "_NV_TARGET", "CUDA_DOUBLE_MATH", "nv_diag"});
}

std::optional<std::string> find_obstacle(const Unit& unit, const TextSummary& text) {
  const HostPlan& host = *unit.plan.host;
  if (std::ranges::any_of(host.cudafe.arguments, [](const std::string& word) {
        return starts_with_any(word, {"--promote_warnings", "--diag_error"});
      })) {
    return "a flag that turns nvcc's warnings into errors";
  }
  if (has_flag(host.compile.flags, {"-flto"})) {
    return "-flto";
  }
  if (tests_the_arch(replace_all(join(words_of(host.pass.flags, {HostEffect::macro}), " "),
                                 "__CUDA_ARCH_LIST__=", ""))) {
    return "a test of the arch in a macro on the command line";
  }
  for (const TextFile& file : text.files) {
    if (file.read && !unit.toolkit.owns(file.name) &&
        tests_the_arch(read_file(absolute_in(unit.job.request.folder, file.name)).value_or(""))) {
      return "a test of the arch in " + std::string(file_name(file.name));
    }
  }
  return std::nullopt;
}

// Makes the toolkit's headers system headers, and blanks their redeclarations of std:: functions.
std::string for_host_compiler(std::string_view text, const Toolkit& toolkit) {
  std::string result;
  result.reserve(text.size() + text.size() / 16);
  bool in_math = false;
  bool in_namespace = false;
  TextReader reader(text);
  while (const auto line = reader.next()) {
    std::string_view ending = "\n";
    bool blanked = false;
    if (line->names_file) {
      const bool owned = toolkit.owns(reader.file());
      in_math = owned && reader.file().ends_with("/math_functions.h");
      ending = owned && !reader.system() ? " 3\n" : ending;
    } else if (in_math &&
               starts_with_any(line->text, {"namespace std", "namespace __gnu_cxx", "}"})) {
      in_namespace = line->text[0] != '}' && !trim(line->text).ends_with('}');
    } else {
      blanked = in_math && in_namespace && !starts_with_any(trim(line->text), {"#", "{", "using "});
    }
    result.append(blanked ? "" : line->text).append(ending);
  }
  return result;
}

// "_Z5rsqrtf" and "rsqrt" both give "rsqrt".
std::string_view base_name(std::string_view symbol) {
  std::size_t length = 0;
  const auto digits = std::from_chars(symbol.data() + std::min<std::size_t>(2, symbol.size()),
                                      symbol.data() + symbol.size(), length);
  return symbol.starts_with("_Z") && length > 0 ? symbol.substr(digits.ptr - symbol.data(), length)
                                                : symbol;
}

bool lacks_a_definition(std::string_view object, const ToolkitFunctions& functions) {
  return std::ranges::any_of(ElfObject(object).symbols(), [&](const ElfSymbol& symbol) {
    return !symbol.defined &&
           (starts_with_any(symbol.name, {"_ZL", "__nv_", "__internal_"}) ||
            is_one_of(symbol.name, {"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"}) ||
            contains_any(symbol.name, {"__half", "__nv_bfloat"}) ||
            functions.without_library.contains(base_name(symbol.name)));
  });
}

// A result with no output records that the route is closed to this text.
StepResult attempt(const Unit& unit, Pass& pass, const StepLabel& label) {
  const MappedFile text = pass.text().map();
  const ToolkitFunctions functions =
      find_toolkit_functions(text.text(), std::bind_front(&Toolkit::owns, &unit.toolkit));
  if (functions.device_only_is_called) {
    return {};
  }
  Step step = unit.toolkit.step(
      label, unit.toolkit.host.tool,
      words_of(unit.plan.host->compile.flags, {HostEffect::plain, HostEffect::positions}));
  const bool clang = unit.toolkit.host.family == HostCompiler::Family::clang;
  // What cudafe++ most often warns of has to show here, so that it gets its say.
  append(
      step.arguments,
      split("-Wno-attributes -Wunused-variable -Wunused-function -Wunused-value -Wunused-label "
            "-Wreturn-type -Wtype-limits -Wuninitialized -Wformat -Woverloaded-virtual -Waddress"));
  append(step.arguments, clang ? split("-Wno-unknown-attributes -Wno-ignored-attributes "
                                       "-Wno-gnu-line-marker -Wno-unknown-warning-option "
                                       "-Wunused-but-set-variable -Qunused-arguments")
                               : Words{"-Wunused-but-set-variable"});
  const std::string name = unit.plan.names.host_text();
  append(step.arguments,
         {"-x", "c++-cpp-output", "-c", in_step_folder(name), "-o", in_step_folder("object.o")});
  step.inputs = {{name, unit.job.scratch().new_blob(for_host_compiler(text.text(), unit.toolkit))}};
  step.outputs = {"object.o"};
  StepResult result = unit.job.try_run(step);
  const bool sound = result.process.succeeded() && result.diagnostics().empty() &&
                     !lacks_a_definition(result.output("object.o").map().text(), functions);
  return sound ? std::move(result) : StepResult();
}

} // namespace

DirectResult compile_directly(const Unit& unit, Pass& host_pass) {
  const TextSummary& text = host_pass.summary();
  if (auto obstacle = find_obstacle(unit, text)) {
    return {std::nullopt, std::move(*obstacle)};
  }
  const HostFlags& flags = unit.plan.host->compile.flags;
  const bool positions = shows_positions(flags, text);
  const Digest key =
      host_step_key(unit.job, unit.toolkit.host, flags, unit.whole, positions)
          .add("direct", unit.plan.names.stem)
          .add("text", positions || !unit.job.settings().cutoffs ? text.exact() : text.tokens)
          .digest();
  const StepCache cache(unit.job, &text);
  const StepLabel label{"host", "", true};
  CachedStep step = cache.find_or_make(key, label, [&] {
    CachedStep made = cache.fresh(attempt(unit, host_pass, label));
    made.needs_same_text = !made.result.outputs.empty() &&
                           names_a_position(made.result.output("object.o").map().text());
    return made;
  });
  if (step.result.outputs.empty()) {
    return {std::nullopt, "a warning, or a toolkit function that only nvcc provides"};
  }
  return {std::move(step)};
}

} // namespace nvcc_lite
