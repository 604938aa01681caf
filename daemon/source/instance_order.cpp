#include "source/instance_order.h"

namespace nvcc_lite {
namespace {

using enum Symbol;
using Shape = Declaration::Shape;

// In tokens. cicc inlines a shorter function wherever it can.
constexpr TokenIndex long_function = 200;

// What could make an instance of a template more than the code that is inlined from it.
struct Traces {
  Traces(const Program& program, DeclarationIndex index) {
    const TokenText& tokens = program.tokens;
    const Declaration& it = program[index];
    const bool is_defined_function = it.shape == Shape::function && it.body != 0;
    bool always_inlined = false;
    TokenIndex skipped_to = 0;
    program.declarations.for_own_tokens(index, [&](TokenIndex at) {
      const Symbol token = tokens[at];
      if (token == attribute || token == static_assert_ || token == asm_) {
        skipped_to = tokens.after(at + (tokens.opens(at + 1) ? 1 : 2));
      }
      const std::string_view word = tokens.spelling(at);
      never_inlined |= is_one_of(word, {"noinline", "__noinline__"});
      if (at < skipped_to) {
        on_device |= word == "device";
        always_inlined |= word == "always_inline";
        other |= word == "shared";
      } else if (is_defined_function && at > it.body) {
        other |= (token == static_ && tokens[at + 1] != constexpr_) ||
                 (it.name_count > 0 && token == program.names_of(index)[0] &&
                  tokens[at - 1] != scope && tokens[at - 1] != dot && !always_inlined);
      }
      other |= at >= skipped_to && (token == string || token == virtual_);
    });
    other |= is_defined_function && !always_inlined && it.end - it.body > long_function;
  }

  bool on_device = false;
  bool never_inlined = false;
  bool other = false; // Strings, variables, virtual functions, recursion or length.
};

Selection device_code_among(const Program& program, const Selection& kept) {
  Selection code(program, [&](DeclarationIndex index) {
    const Declaration& it = program[index];
    return kept.holds(index) &&
           ((it.shape != Shape::function && it.shape != Shape::variable) || it.attributes.device ||
            it.attributes.kernel || it.is_constexpr || it.qualified);
  });
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    const Declaration& it = program[index];
    if (it.attributes.kernel || (it.attributes.device && !it.templated && !it.is_inline &&
                                 !it.is_constexpr && program.origins[index] <= Origin::library)) {
      code.add(index);
    }
  }
  return code;
}

} // namespace

Users::Instantiators find_what_orders_instances(const Program& program, const PruningRoots& roots,
                                                const Selection& kept) {
  DeclarationIndex past = program.size();
  // Even a header's kept function may lose its body. The source's code stays whole.
  while (past > 0 && program.origins[past - 1] == Origin::source) {
    --past;
  }
  const Selection code = device_code_among(program, kept);
  std::vector<DeclarationIndex> templates;
  for (DeclarationIndex index = 0; index < past; ++index) {
    const Origin origin = program.origins[index];
    if (!code.holds(index) || !program[index].templated || origin > Origin::library) {
      continue;
    }
    // By spelling, a library's usual names lead back to nearly all code.
    const Traces traces(program, index);
    if (traces.on_device && (traces.never_inlined || (traces.other && origin <= Origin::user))) {
      templates.push_back(index);
    }
  }
  Users::Instantiators found = roots.users.instantiating(templates);
  std::erase_if(found.plain, [&](DeclarationIndex index) { return index <= templates[0]; });
  return found;
}

} // namespace nvcc_lite
