#include "source/name_uses.h"

namespace nvcc_lite {

using enum Symbol;
using Shape = Declaration::Shape;

namespace {

bool declares(const TokenText& tokens, TokenIndex at) {
  const Symbol before = tokens[at - 1];
  const Symbol after = tokens[at + 1];
  return (after == semicolon || after == comma || after == close_paren || after == assign) &&
         (before == builtin_type || before == auto_ ||
          (before == close_brace && after == semicolon) ||
          (is_name(before) &&
           !is_one_of(tokens.spelling(at - 1),
                      {"new",    "delete", "sizeof",   "alignof",  "__alignof", "__alignof__",
                       "else",   "do",     "co_await", "co_yield", "co_return", "not",
                       "compl",  "and",    "or",       "xor",      "bitand",    "bitor",
                       "not_eq", "and_eq", "or_eq",    "xor_eq",   "__real__",  "__imag__"})));
}

} // namespace

Kinds kind_of(const Program& program, DeclarationIndex index) {
  const Declaration& it = program[index];
  if (it.member) {
    return members;
  }
  if (it.shape == Shape::function || it.shape == Shape::variable) {
    // It may also declare a class in passing, and its qualifier may be a namespace.
    return (it.name_count > 1 ? types : 0) | (it.qualified ? members : 0) |
           (it.qualified && program.names_only_classes(it.owner) ? 0
            : it.shape == Shape::function                        ? functions
                                                                 : variables);
  }
  return it.shape == Shape::unknown ? all_kinds
         : it.shape == Shape::block ? types | namespaces
                                    : types;
}

NameUses::NameUses(const Program& program, DeclarationIndex index)
    : program_(program), declaration_(program[index]),
      sees_members_(
          declaration_.member || declaration_.qualified ||
          (declaration_.shape != Shape::function && declaration_.shape != Shape::variable)) {
  // A local class may derive from another.
  for (TokenIndex token = declaration_.body;
       declaration_.body != 0 && !sees_members_ && token < declaration_.end; ++token) {
    sees_members_ = program.tokens[token] == class_key;
  }
}

Kinds NameUses::at(TokenIndex token) const {
  const TokenText& tokens = program_.tokens;
  if (!is_name(tokens[token])) {
    return 0;
  }
  if (tokens[token + 1] == scope) {
    return types;
  }
  // A member's own name brings nothing along: whatever calls it has named its overloads too.
  if (declaration_.member && token + 1 == declaration_.parameters) {
    return 0;
  }
  // A variable's own name brings its earlier declarations along.
  if (declaration_.shape == Shape::variable && token + 1 == declaration_.body &&
      !declaration_.qualified) {
    return variables;
  }
  // "Type name;" declares a member, a parameter or a local.
  if (declares(tokens, token) &&
      (declaration_.shape != Shape::variable ||
       (declaration_.body != 0 && token > declaration_.body)) &&
      declaration_.shape != Shape::unknown) {
    return 0;
  }
  const TokenIndex before = token - (tokens[token - 1] == template_ ? 2 : 1);
  // After a function's head, an arrow may also lead to its type.
  const bool selects =
      tokens[before] == dot || (tokens[before] == arrow && is_name(tokens[before - 1]) &&
                                !is_one_of(tokens.spelling(before - 1), {"override", "final"}));
  if (selects) {
    return tokens[token + 1] == less && tokens[token - 1] != template_ ? members | types : members;
  }
  if (tokens[before] == scope) {
    // A template's parameter or a local alias could have a namespace's name, but hardly that one.
    return tokens.spelling(before - 1) == "std" ? types | values : all_kinds;
  }
  return sees_members_ || tokens[before] == arrow ? all_kinds : types | values;
}

} // namespace nvcc_lite
