// A set of declarations that is closed under use: with each, all that declare a name in it.
#pragma once

#include "source/name_uses.h"

#include <unordered_set>

namespace nvcc_lite {

// A function's body that is left out, though its declaration may be held.
struct IdleBody {
  TokenRange tokens{};
  DeclarationIndex holder = 0;
};

class Selection {
public:
  // What `allowed` refuses is never added. Idle bodies use nothing.
  Selection(const Program& program, std::function<bool(DeclarationIndex)> allowed,
            std::vector<IdleBody> idle = {});

  // Each of these leaves the set closed.
  void add(DeclarationIndex index);
  void add_with_class(DeclarationIndex member);             // If and when its class is added.
  void use(std::string_view text, Kinds kinds = all_kinds); // Every identifier in it.

  bool holds(DeclarationIndex index) const { return kept_[index]; }
  bool holds_whole(DeclarationIndex index) const { return kept_[index] && !has_idle_body_[index]; }
  const std::vector<IdleBody>& idle_bodies() const { return idle_; }
  bool is_blank(TokenIndex token) const { return blank_[token]; }

private:
  void keep(DeclarationIndex index);
  void mark_used(Symbol name, Kinds kinds);
  void keep_if_wanted(DeclarationIndex index);
  void keep_all_members(Symbol name);
  void keep_what_may_clash(DeclarationIndex index);
  void note_structured_binding(TokenIndex at);
  void note_range_loop(TokenIndex paren);
  void note_builtin(std::string_view name);
  void note_name(const Declaration& it, const NameUses& uses, TokenIndex at);
  void close();

  const Program& program_;
  std::function<bool(DeclarationIndex)> allowed_;
  NameIndex waiting_for_class_;
  std::vector<bool> kept_;
  std::vector<bool> named_;
  std::vector<IdleBody> idle_;
  std::vector<bool> has_idle_body_;
  std::vector<bool> blank_; // By token.
  ByName<Kinds> unused_;    // The kinds of its declarations that nothing has named yet.
  ByName<bool> met_;
  ByName<bool> instantiated_;
  Symbol for_;
  std::unordered_set<std::uint64_t> clashes_kept_;
  std::vector<DeclarationIndex> pending_;
};

} // namespace nvcc_lite
