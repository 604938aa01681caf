#include "source/needs.h"

#include "source/name_uses.h"

namespace nvcc_lite {

std::vector<Need> needs_of(const Program& program) {
  using Shape = Declaration::Shape;
  std::vector<Need> needs(program.size());
  ByName<Kinds> with_classes(program.tokens);
  ByName<Kinds> with_templates(program.tokens);
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    const Declaration& it = program[index];
    if (it.shape == Shape::block) {
      continue;
    }
    Need& need = needs[index];
    need = it.templated ? Need::templates : it.member ? needs[*it.parent] : Need::builtin_types;
    if (need != Need::templates) {
      const NameUses uses(program, index);
      program.declarations.for_own_tokens(index, [&](TokenIndex at) {
        const Symbol token = program.tokens[at];
        const Kinds kinds = with_classes[token] == 0 ? 0 : uses.at(at);
        // "using a::operator+;" may name templates, and "auto" may stand for a lambda's class.
        if ((kinds & with_templates[token]) != 0 ||
            (token == Symbol::operator_ && it.shape == Shape::unknown)) {
          need = Need::templates;
        } else if ((kinds & with_classes[token]) != 0 || token == Symbol::class_key ||
                   token == Symbol::enum_ || token == Symbol::auto_) {
          need = std::max(need, Need::classes);
        }
      });
    }
    for (const Symbol name : program.names_of(index)) {
      with_classes[name] |= need >= Need::classes ? kind_of(program, index) : 0;
      with_templates[name] |= need == Need::templates ? kind_of(program, index) : 0;
    }
  }
  return needs;
}

} // namespace nvcc_lite
