// Who names what, and which declarations may therefore instantiate a template.
#pragma once

#include "source/program.h"

namespace nvcc_lite {

// The compiler's own headers are left out.
class Users {
public:
  struct Instantiators {
    std::vector<DeclarationIndex> plain; // They instantiate even if nothing uses them.
    ByName<bool> names;                  // Naming one of these may instantiate.
  };

  explicit Users(const Program& program);

  // Of anything but a member.
  std::span<const DeclarationIndex> of(Symbol name) const { return users_[name]; }
  // Works back from these templates, through others, to the declarations that are no templates.
  Instantiators instantiating(const std::vector<DeclarationIndex>& templates) const;

private:
  const Program& program_;
  NameIndex users_;
  NameIndex member_users_;
};

} // namespace nvcc_lite
