#include "source/users.h"

#include "source/name_uses.h"

#include <array>

namespace nvcc_lite {
namespace {

using Shape = Declaration::Shape;

// Calls `visit` with each name, and the kind of use, by which code can come to the declaration.
template <typename Visit>
void for_ways_to(const Program& program, DeclarationIndex index, Visit visit) {
  const Declaration& it = program[index];
  const TokenText& tokens = program.tokens;
  for (const Symbol name : program.names_of(index)) {
    visit(name, kind_of(program, index));
  }
  if (it.name_count == 0 && it.shape == Shape::function) {
    visit(it.owner, types);
    for (TokenIndex at = it.parameters; it.owner == Symbol::end && at < tokens.after(it.parameters);
         ++at) {
      visit(program.names_only_classes(tokens[at]) ? tokens[at] : Symbol::end, types);
    }
  }
}

bool returns_a_class(const TokenText& tokens, const Declaration& function,
                     const ByName<bool>& classes) {
  for (TokenIndex at = function.begin; at + 1 < function.parameters; at = tokens.after(at)) {
    if (is_name(tokens[at]) && (tokens[at + 1] == Symbol::less || classes[tokens[at]])) {
      return tokens[at] != function.owner;
    }
  }
  return false;
}

bool only_suppresses_an_instance(const TokenText& tokens, const Declaration& it) {
  return it.shape == Shape::function && !it.deduces_type && tokens[it.begin] == Symbol::extern_ &&
         tokens[it.begin + 1] == Symbol::template_;
}

} // namespace

Users::Users(const Program& program) : program_(program) {
  const TokenText& tokens = program.tokens;
  std::array<NameIndex::Pairs, 2> pairs;
  std::array last_user{ByName<DeclarationIndex>(tokens), ByName<DeclarationIndex>(tokens)};
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    if (program.origins[index] == Origin::standard || program[index].shape == Shape::block) {
      continue;
    }
    const NameUses uses(program, index);
    program.declarations.for_own_tokens(index, [&](TokenIndex at) {
      const Symbol name = tokens[at];
      const Kinds kinds = !is_name(name) || program.declaring[name].empty() ? 0 : uses.at(at);
      for (const bool as_member : {false, true}) {
        if ((kinds & (as_member ? members : types | values)) != 0 &&
            std::exchange(last_user[as_member][name], index + 1) != index + 1) {
          pairs[as_member].emplace_back(name, index);
        }
      }
    });
  }
  users_ = NameIndex(tokens.symbol_count(), pairs[0]);
  member_users_ = NameIndex(tokens.symbol_count(), pairs[1]);
}

Users::Instantiators Users::instantiating(const std::vector<DeclarationIndex>& templates) const {
  Instantiators found{{}, ByName<bool>(program_.tokens)};
  ByName<Kinds> followed(program_.tokens);
  std::vector<std::span<const DeclarationIndex>> pending;
  const auto follow = [&](Symbol name, Kinds kinds) {
    for (const Kinds kind : {members, static_cast<Kinds>(types | values)}) {
      if (is_name(name) && (kinds & kind) != 0 && (followed[name] & kind) == 0) {
        followed[name] |= kind;
        found.names[name] = true;
        pending.push_back(kind == members ? member_users_[name] : users_[name]);
      }
    }
  };
  for (const DeclarationIndex index : templates) {
    for_ways_to(program_, index, follow);
  }
  std::vector<bool> done(program_.size());
  while (!pending.empty()) {
    const std::span<const DeclarationIndex> users = pending.back();
    pending.pop_back();
    for (const DeclarationIndex user : users) {
      const Declaration& it = program_[user];
      if (done[user] || only_suppresses_an_instance(program_.tokens, it)) {
        continue;
      }
      done[user] = true;
      if (!it.templated && it.shape != Shape::alias) {
        found.plain.push_back(user);
      }
      // A plain function has done its instantiating, but may hand out an object that can do more.
      if (it.templated || it.shape != Shape::function || it.deduces_type ||
          returns_a_class(program_.tokens, it, found.names)) {
        for_ways_to(program_, user, follow);
      }
    }
  }
  return found;
}

} // namespace nvcc_lite
