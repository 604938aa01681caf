#include "source/selection.h"

#include "source/lexer.h"

namespace nvcc_lite {

Selection::Selection(const Program& program, std::function<bool(DeclarationIndex)> allowed,
                     std::vector<IdleBody> idle)
    : program_(program), allowed_(std::move(allowed)), kept_(program.size()),
      named_(program.size()), idle_(std::move(idle)), has_idle_body_(program.size()),
      blank_(program.tokens.size()), unused_(program.tokens), met_(program.tokens),
      instantiated_(program.tokens), for_(program.tokens.find("for")) {
  for (const auto& [range, holder] : idle_) {
    std::fill(blank_.begin() + range.begin, blank_.begin() + range.end, true);
    has_idle_body_[holder] = true;
  }
  NameIndex::Pairs pairs;
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    for (const Symbol name : program.names_of(index)) {
      unused_[name] |= kind_of(program, index);
    }
    if (program.names_only_classes(program[index].owner)) {
      pairs.emplace_back(program[index].owner, index);
      named_[index] = program[index].name_count == 0;
    }
  }
  waiting_for_class_ = NameIndex(program.tokens.symbol_count(), pairs);
}

void Selection::add(DeclarationIndex index) {
  keep(index);
  close();
}

void Selection::add_with_class(DeclarationIndex member) {
  named_[member] = true;
  keep_if_wanted(member);
  close();
}

void Selection::use(std::string_view text, Kinds kinds) {
  Lexer lexer(text);
  while (const Token token = lexer.next()) {
    mark_used(program_.tokens.find(token.text), kinds);
  }
  close();
}

void Selection::keep(DeclarationIndex index) {
  if (!kept_[index] && allowed_(index)) {
    kept_[index] = true;
    pending_.push_back(index);
  }
}

// A member waits for its name and for its class.
void Selection::keep_if_wanted(DeclarationIndex index) {
  const Declaration& it = program_[index];
  if (named_[index] && (!it.member || kept_[*it.parent]) &&
      (!program_.names_only_classes(it.owner) || (unused_[it.owner] & types) == 0)) {
    keep(index);
  }
}

void Selection::mark_used(Symbol name, Kinds kinds) {
  if (!is_name(name) || (unused_[name] & kinds) == 0) {
    return;
  }
  unused_[name] &= ~kinds;
  for (const DeclarationIndex index : program_.declaring[name]) {
    named_[index] = named_[index] || (kind_of(program_, index) & kinds) != 0;
    keep_if_wanted(index);
  }
  std::ranges::for_each(waiting_for_class_[name],
                        [&](DeclarationIndex index) { keep_if_wanted(index); });
}

// An explicit instantiation of a class emits every member.
void Selection::keep_all_members(Symbol name) {
  if (!is_name(name) || instantiated_[name]) {
    return;
  }
  instantiated_[name] = true;
  for (const DeclarationIndex type : program_.declaring[name]) {
    for (DeclarationIndex member = type + 1;
         program_[type].shape == Declaration::Shape::type && member < program_[type].next;
         ++member) {
      mark_used(program_.names_of(member)[0], members);
      keep(member);
    }
  }
}

// "int y1 = 2;" names nothing, and is an error beside the C library's y1().
void Selection::keep_what_may_clash(DeclarationIndex index) {
  if (program_.origins[index] > Origin::user || program_[index].member ||
      program_[index].qualified) {
    return;
  }
  for (const Symbol name : program_.names_of(index)) {
    const Program::Namesakes namesakes = program_.namesakes(index, name);
    if (!namesakes.empty() && clashes_kept_.insert(namesakes[0].first).second) {
      std::ranges::for_each(namesakes, [&](const auto& each) { keep(each.second); });
    }
  }
}

void Selection::note_structured_binding(TokenIndex at) {
  const TokenText& tokens = program_.tokens;
  if (has(std::array{tokens[at + 1], tokens[at + 2], tokens[at + 3]}, Symbol::open_bracket)) {
    for (const char* implied : {"get", "tuple_size", "tuple_element"}) {
      mark_used(tokens.find(implied), all_kinds);
    }
  }
}

void Selection::note_range_loop(TokenIndex paren) {
  const TokenText& tokens = program_.tokens;
  for (TokenIndex at = paren + 1; at < tokens.after(paren); at = tokens.after(at)) {
    if (tokens[at] == Symbol::colon) {
      mark_used(tokens.find("begin"), all_kinds);
      mark_used(tokens.find("end"), all_kinds);
    }
  }
}

// The declaration of f may redirect __builtin_f.
void Selection::note_builtin(std::string_view name) {
  constexpr std::string_view prefix = "__builtin_";
  if (name.starts_with(prefix)) {
    mark_used(program_.tokens.find(name.substr(prefix.size())), values);
  }
}

void Selection::note_name(const Declaration& it, const NameUses& uses, TokenIndex at) {
  const Symbol name = program_.tokens[at];
  if (!met_[name]) {
    met_[name] = true;
    note_builtin(program_.tokens.spelling(at));
  }
  if (name == for_) {
    note_range_loop(at + 1);
  }
  if (it.shape == Declaration::Shape::instantiation && !it.is_extern) {
    keep_all_members(name);
  }
  if (unused_[name] != 0) {
    mark_used(name, it.shape == Declaration::Shape::block ? namespaces : uses.at(at));
  }
}

void Selection::close() {
  const TokenText& tokens = program_.tokens;
  while (!pending_.empty()) {
    const DeclarationIndex index = pending_.back();
    pending_.pop_back();
    const Declaration& it = program_[index];
    if (it.parent) {
      keep(*it.parent);
    }
    for (DeclarationIndex member = index + 1;
         it.shape == Declaration::Shape::type && member < it.next; ++member) {
      keep_if_wanted(member);
    }
    const NameUses uses(program_, index);
    keep_what_may_clash(index);
    program_.declarations.for_own_tokens(index, [&](TokenIndex at) {
      if (is_name(tokens[at]) && !blank_[at]) {
        note_name(it, uses, at);
      } else if (tokens[at] == Symbol::auto_ && !blank_[at]) {
        note_structured_binding(at);
      }
    });
  }
}

} // namespace nvcc_lite
