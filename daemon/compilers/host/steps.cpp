#include "compilers/host/steps.h"

#include "compilers/shared/command_key.h"
#include "compilers/shared/step_kinds.h"
#include "engine/schedule/machine.h"

namespace nvcc_lite {
namespace {

using enum HostEffect;

Step host_step(StepKind kind, const HostCompiler& compiler, const HostFlags& flags,
               const Invocation& call, bool with_positions) {
  Step step{step_label(kind),
            compiler.tool,
            Locality::local,
            {},
            keyed(host_steering_variables(call.environment))};
  for (const HostFlag& flag : flags) {
    // Without positions, a prefix map acts only through __FILE__.
    if (is_ignored_seed(flag, call)) {
      step.arguments.emplace_back(flag.name, "-frandom-seed");
    } else if (has(std::array{plain, positions, language}, flag.effect) &&
               (with_positions || !contains(flag.name, "prefix-map="))) {
      append(step.arguments, keyed(flag.words()));
    } else if (flag.effect == input) {
      step.arguments.emplace_back(flag.value, std::string(file_name(flag.value)));
    } else if (has(std::array{plain, macro, search_folder, forced_header}, flag.effect)) {
      append(step.arguments, unkeyed(flag.words()));
    }
    if (contains(flag.name, "=native")) {
      step.inputs["the processor"] = {"its features", processor_identity()};
      step.stays_here = true;
    }
  }
  return step;
}

} // namespace

bool is_ignored_seed(const HostFlag& flag, const Invocation& call) {
  return !call.settings.hash_random_seed && flag.name.starts_with("-frandom-seed=");
}

bool flags_show_positions(const HostFlags& flags) {
  return !values_of(flags, positions).empty();
}

Step preprocess_step(const HostCompiler& compiler, const HostFlags& flags, const Invocation& call) {
  Step step = host_step(StepKind::preprocess, compiler, flags, call, true);
  step.locality = Locality::discovery;
  append(step.arguments, {"-E", "-o", in_step_folder("text.ii")});
  step.outputs = {"text.ii"};
  return step;
}

Words precompiled_header_flags(const HostCompiler& compiler) {
  return compiler.is_clang() ? Words() : Words{"-fpch-preprocess"};
}

Step compile_step(const HostCompiler& compiler, const HostFlags& flags, const Invocation& call,
                  const std::optional<Digest>& paths) {
  Step step = host_step(StepKind::host, compiler, flags, call, paths.has_value());
  append(step.arguments, {"-c", "-o", in_step_folder("object.o")});
  step.outputs = {"object.o"};
  step.stays_here |= compiler.starts_scripts;
  if (paths) {
    step.inputs["the checkout"] = {"its paths", *paths};
  }
  return step;
}

bool names_a_position(const HostCompiler& compiler, const StepResult& compiled) {
  return compiler.is_clang() &&
         contains_any(compiled.output("object.o").map().text(),
                      {"(lambda at ", " struct at ", " class at ", " union at ", " enum at "});
}

Words macro_definitions(const HostFlags& flags) {
  Words definitions;
  for (const HostFlag& flag : flags) {
    if (flag.effect != macro) {
      continue;
    }
    for (const std::string& part :
         flag.value.empty() ? split(flag.name.substr(4), ",") : Words{flag.name + flag.value}) {
      definitions.push_back(part.substr(2) + (part[1] == 'U' ? " undefined" : ""));
    }
  }
  return definitions;
}

} // namespace nvcc_lite
