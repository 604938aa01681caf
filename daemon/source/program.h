// A preprocessed text with its declarations, and indexes by name. Names are matched by spelling.
#pragma once

#include "source/declarations.h"

#include <functional>

namespace nvcc_lite {

// From a name to the declarations that have to do with it, in the order of the text.
class NameIndex {
public:
  using Pairs = std::vector<std::pair<Symbol, DeclarationIndex>>;

  NameIndex() = default;
  NameIndex(std::size_t symbol_count, const Pairs& pairs);

  std::span<const DeclarationIndex> operator[](Symbol name) const {
    const auto at = static_cast<std::size_t>(name);
    return {items_.data() + starts_[at], items_.data() + starts_[at + 1]};
  }

private:
  std::vector<std::uint32_t> starts_;
  std::vector<DeclarationIndex> items_;
};

template <typename Value>
class ByName {
public:
  explicit ByName(const TokenText& tokens) : values_(tokens.symbol_count()) {}

  decltype(auto) operator[](Symbol name) { return values_[static_cast<std::size_t>(name)]; }
  Value operator[](Symbol name) const { return values_[static_cast<std::size_t>(name)]; }

private:
  std::vector<Value> values_;
};

// Gives `toolkit`, `standard`, or for any other file `user`.
using PlaceOfFile = std::function<Origin(std::string_view file)>;

struct Program {
  Program(TokenText text, const PlaceOfFile& place_of);

  const Declaration& operator[](DeclarationIndex index) const { return declarations.all[index]; }
  DeclarationIndex size() const { return declarations.all.size(); }
  std::span<const Symbol> names_of(DeclarationIndex index) const {
    return declarations.names_of((*this)[index]);
  }
  // Whether the name is that of a class at namespace scope, and of no alias or namespace.
  bool names_only_classes(Symbol name) const { return classes_only_[name]; }
  // Those that declare a name in one namespace, and so may clash. A namespace's head is in no such
  // group, but may clash with one.
  using Namesakes = std::span<const std::pair<std::uint64_t, DeclarationIndex>>;
  Namesakes namesakes(DeclarationIndex index, Symbol name) const;
  Origin origin_of(const TokenText::Line& line) const;
  // "file.cu:12", for people.
  std::string place_of(TokenIndex token) const;

  TokenText tokens;
  Declarations declarations;
  std::vector<Origin> origins; // By declaration.
  std::vector<bool> system;    // Whether it starts in a system header.
  NameIndex declaring;

private:
  std::uint64_t scope_inside(DeclarationIndex block) const;

  std::vector<std::uint64_t> scopes_; // By declaration: a hash of the namespaces around it.
  std::vector<std::pair<std::uint64_t, DeclarationIndex>> by_scoped_name_;
  std::vector<Origin> file_places_;
  ByName<bool> classes_only_;
};

} // namespace nvcc_lite
