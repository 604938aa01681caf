#include "compilers/gcc/step_key.h"

#include "compilers/shared/command_key.h"

namespace nvcc_lite {

bool shows_positions(const HostFlags& flags, const TextSummary& text) {
  return text.reads_positions || !values_of(flags, HostEffect::positions).empty();
}

Key host_step_key(const Job& job, const HostCompiler& compiler, const HostFlags& flags,
                  const WholeCache& whole, bool positions) {
  Key key = job.key("host compile");
  key.add("compiler", compiler.tool.identity).add("name", file_name(compiler.tool.path));
  key.add("variable", steering_variables(job.request.environment));
  for (const std::string& word :
       words_of(flags, {HostEffect::plain, HostEffect::positions, HostEffect::language})) {
    if (contains(word, "=native")) {
      key.add("processor", processor_identity());
    }
    // Without positions, a prefix map acts only through __FILE__.
    if (positions || !contains(word, "prefix-map=")) {
      key.add("flag", word);
    }
  }
  return positions ? whole.bind_to_paths(key) : key;
}

bool names_a_position(std::string_view object) {
  return contains_any(object,
                      {"(lambda at ", " struct at ", " class at ", " union at ", " enum at "});
}

} // namespace nvcc_lite
