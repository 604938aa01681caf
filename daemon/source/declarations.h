// Splits a preprocessed text into declarations, at namespace scope and inside classes.
//
// The grammar is strict and knows no types. What it does not recognise in full is `unknown`, and
// reaches as far as it might.
//
//   block     := ["inline"] "namespace" [name] "{" {declaration} "}" | "extern" string "{" ... "}"
//   function  := {template head} specifiers name "(" parameters ")" qualifiers ending
//   ending    := ";" | "=" word ";" | body
//   type      := {template head} (class-key | "enum") [name] [":" bases] ["{" ... "}"] ";"
//   alias     := "typedef" ... ";" | "using" path ";"
//              | {template head} ("using" | "concept") name "=" ... ";"
//   variable  := {template head} specifiers name [initializer] {"," ...} ";"
//   assertion := "static_assert" "(" ... ")" ";"
#pragma once

#include "source/attributes.h"

namespace nvcc_lite {

using DeclarationIndex = std::uint32_t;

struct Declaration {
  enum class Shape : std::uint8_t {
    unknown,
    block,
    function,
    type,
    alias,
    variable,
    assertion,
    instantiation
  };

  Shape shape = Shape::unknown;
  TokenIndex begin = 0;
  TokenIndex end = 0;
  // A block's declarations and a class's plain member functions follow it, up to `next`.
  DeclarationIndex next = 0;
  std::optional<DeclarationIndex> parent{};
  std::uint32_t first_name = 0; // In Declarations::names.
  std::uint32_t name_count = 0;
  Symbol owner = Symbol::end; // A class without which it cannot be used.
  TokenIndex parameters = 0;  // A function's "(".
  TokenIndex body = 0;        // 0 if it has neither a body nor an initializer.

  Attributes attributes{};
  bool member = false;
  bool templated = false; // Itself, or through its class. A full specialisation is not.
  bool specialised = false;
  bool is_inline = false;
  bool is_constexpr = false;
  bool is_const = false;
  bool is_extern = false;
  bool is_static = false;
  bool internal = false;     // Static, or in an unnamed namespace.
  bool arithmetic = false;   // Its type is spelled with keywords alone.
  bool deduces_type = false; // auto
  bool qualified = false;
  bool keeps_spelling = false; // An alias for something of the same name, such as "using a::b;".
  bool has_static_data =
      false; // A class with a member that is defined in it and initialised at run time.
};

struct Declarations {
  explicit Declarations(const TokenText& tokens);

  // It may list more than the declaration declares. An operator has none.
  std::span<const Symbol> names_of(const Declaration& declaration) const {
    return std::span(names).subspan(declaration.first_name, declaration.name_count);
  }

  // Calls `visit` with each of its tokens, less those of the declarations inside it.
  template <typename Visit>
  void for_own_tokens(DeclarationIndex index, Visit visit) const {
    TokenIndex at = all[index].begin;
    for (DeclarationIndex child = index + 1;; child = all[child].next) {
      const bool last = child == all[index].next;
      for (const TokenIndex end = last ? all[index].end : all[child].begin; at < end; ++at) {
        visit(at);
      }
      if (last) {
        return;
      }
      at = all[child].end;
    }
  }

  // Calls `visit` with each function, and with the declaration that holds its tokens: itself, or
  // for a special member its class.
  template <typename Visit>
  void for_functions(Visit visit) const {
    for (const Declaration& member : special_members) {
      visit(member, *member.parent);
    }
    for (DeclarationIndex index = 0; index < all.size(); ++index) {
      if (all[index].shape == Declaration::Shape::function) {
        visit(all[index], index);
      }
    }
  }

  std::vector<Declaration> all; // In the order of the text.
  // Constructors, destructors, operators, friends and virtual functions. These are part of their
  // class's own tokens.
  std::vector<Declaration> special_members;
  std::vector<Symbol> names;
};

} // namespace nvcc_lite
