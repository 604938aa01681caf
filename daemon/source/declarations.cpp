#include "source/declarations.h"

#include "source/declaration_reader.h"

#include <set>

namespace nvcc_lite {
namespace {

using enum Symbol;
using Shape = Declaration::Shape;

// The recursion is as deep as the braces are, which TokenText limits.
class Splitter {
public:
  Splitter(const TokenText& tokens, Declarations& result)
      : tokens_(tokens), result_(result), seen_(tokens.symbol_count()),
        uses_(tokens.symbol_count()) {}

  struct Scope {
    std::optional<DeclarationIndex> parent{};
    std::string path{};
    bool unnamed = false;
  };

  void read_scope(TokenIndex at, TokenIndex limit, const Scope& scope) {
    while (at < limit) {
      const std::optional<TokenIndex> brace = block_brace(at);
      at = brace ? read_block(at, *brace, scope) : read_declaration(at, limit, scope);
    }
  }

private:
  std::optional<TokenIndex> block_brace(TokenIndex at) const {
    if (tokens_[at] == extern_ && tokens_[at + 1] == string && tokens_[at + 2] == open_brace) {
      return at + 2;
    }
    at += tokens_[at] == inline_ ? 1 : 0;
    if (tokens_[at] != namespace_) {
      return std::nullopt;
    }
    do {
      at = Attributes().read(tokens_, at + 1);
    } while (is_name(tokens_[at]) || tokens_[at] == Symbol::scope || tokens_[at] == inline_);
    return tokens_[at] == open_brace ? std::optional(at) : std::nullopt;
  }

  DeclarationIndex add(Declaration declaration, const std::vector<Symbol>& names) {
    declaration.first_name = result_.names.size();
    declaration.name_count = names.size();
    declaration.next = result_.all.size() + 1;
    append(result_.names, names);
    result_.all.push_back(declaration);
    return result_.all.size() - 1;
  }

  // Only a namespace's first block declares it, and says whether it is inline.
  TokenIndex read_block(TokenIndex begin, TokenIndex brace, Scope scope) {
    std::vector<Symbol> names;
    const bool is_namespace = tokens_[begin] != extern_;
    bool is_named = false;
    for (TokenIndex at = begin; at < brace; at = tokens_.after(at)) {
      if (is_name(tokens_[at])) {
        is_named = true;
        scope.path = Digest::of(scope.path.append(tokens_.spelling(at))).hex();
        if (namespaces_.insert(scope.path).second) {
          names.push_back(tokens_[at]);
        }
      }
    }
    scope.unnamed |= is_namespace && !is_named;
    const TokenIndex past = tokens_.after(brace);
    const DeclarationIndex index =
        add({.shape = Shape::block, .begin = begin, .end = past, .parent = scope.parent}, names);
    scope.parent = index;
    read_scope(brace + 1, past - 1, scope);
    result_.all[index].next = result_.all.size();
    return past;
  }

  // "struct X* p" declares X as well, where it is the first to name it.
  void add_first_mentions(const Declaration& declaration, std::vector<Symbol>& names) {
    for (TokenIndex at = declaration.begin; at < declaration.end; ++at) {
      const auto symbol = static_cast<std::size_t>(tokens_[at]);
      if (!seen_[symbol] && is_name(tokens_[at]) && !names.empty() &&
          tokens_[at - 1] == class_key &&
          (tokens_[at + 1] == star || tokens_[at + 1] == ampersand || is_name(tokens_[at + 1]))) {
        names.push_back(tokens_[at]);
      }
      seen_[symbol] = true;
    }
  }

  void note_uses(const Declaration& it, const std::vector<Symbol>& names) {
    for (const Symbol name : it.keeps_spelling ? std::span<const Symbol>() : names) {
      NameUse& use = uses_[static_cast<std::size_t>(name)];
      const bool is_type =
          (it.shape == Shape::alias || it.shape == Shape::type) &&
          (tokens_[it.end - 2] == name || (name == names[0] && tokens_[it.begin] == class_key));
      use = is_type && use != NameUse::other ? NameUse::type : NameUse::other;
    }
  }

  TokenIndex read_declaration(TokenIndex begin, TokenIndex limit, const Scope& scope) {
    DeclarationReader reader(tokens_, begin, limit, false, uses_);
    note_uses(reader.found, reader.names);
    reader.found.parent = scope.parent;
    reader.found.internal |= scope.unnamed;
    add_first_mentions(reader.found, reader.names);
    const DeclarationIndex index = add(reader.found, reader.names);
    if (reader.class_body != 0) {
      read_members(reader.class_body, index, reader.found.templated);
      result_.all[index].next = result_.all.size();
    }
    return reader.found.end;
  }

  // The members of nested classes count as members of the outermost one.
  void read_members(TokenIndex brace, DeclarationIndex outermost, bool templated) {
    const TokenIndex limit = tokens_.after(brace) - 1;
    for (TokenIndex at = brace + 1; at < limit;) {
      if (tokens_[at] == access && tokens_[at + 1] == colon) {
        at += 2;
        continue;
      }
      DeclarationReader reader(tokens_, at, limit, true, uses_);
      Declaration& member = reader.found;
      member.templated |= templated;
      member.parent = outermost;
      at = member.end;
      if (member.shape == Shape::function && reader.is_special) {
        result_.special_members.push_back(member);
      }
      if (reader.class_body != 0) {
        read_members(reader.class_body, outermost, member.templated);
      } else if (member.shape == Shape::function && !reader.is_special && !member.qualified) {
        member.is_inline = true;
        add(member, reader.names);
      } else if (member.templated && (member.attributes.emits || member.attributes.kernel ||
                                      (member.shape == Shape::variable && member.is_static &&
                                       member.is_inline && !member.is_constexpr))) {
        result_.all[outermost].has_static_data = true;
      } else if (member.attributes.emits || member.attributes.kernel ||
                 (member.shape != Shape::function && member.shape != Shape::alias &&
                  member.is_inline && !member.is_constexpr)) {
        result_.all[outermost].attributes.emits = true;
      }
    }
  }

  const TokenText& tokens_;
  Declarations& result_;
  std::vector<bool> seen_;
  std::vector<NameUse> uses_;
  std::set<std::string> namespaces_;
};

} // namespace

Declarations::Declarations(const TokenText& tokens) {
  Splitter(tokens, *this).read_scope(0, tokens.size(), {});
}

} // namespace nvcc_lite
