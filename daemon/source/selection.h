// A set of declarations that is closed under use: with each, all that declare a name in it.
#pragma once

#include "source/name_uses.h"

namespace nvcc_lite {

class Selection {
public:
  // What `allowed` refuses is never added. The tokens in `blank` use nothing, and are not held.
  Selection(const Program& program, std::function<bool(DeclarationIndex)> allowed,
            const std::vector<TokenRange>& blank = {});

  // Each of these leaves the set closed.
  void add(DeclarationIndex index);
  void add_with_class(DeclarationIndex member);             // If and when its class is added.
  void use(std::string_view text, Kinds kinds = all_kinds); // Every identifier in it.

  bool holds(DeclarationIndex index) const { return kept_[index]; }
  bool is_blank(TokenIndex token) const { return blank_[token]; }

private:
  void keep(DeclarationIndex index);
  void mark_used(Symbol name, Kinds kinds);
  void keep_if_wanted(DeclarationIndex index);
  void keep_all_members(Symbol name);
  void note_implied_uses(TokenIndex at);
  void close();

  const Program& program_;
  std::function<bool(DeclarationIndex)> allowed_;
  NameIndex waiting_for_class_;
  std::vector<bool> kept_;
  std::vector<bool> named_;
  std::vector<bool> blank_;
  ByName<Kinds> used_;
  ByName<bool> instantiated_;
  std::vector<DeclarationIndex> pending_;
};

} // namespace nvcc_lite
