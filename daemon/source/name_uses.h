// Which kinds of declaration a name can mean where it stands. Within a kind, spelling decides.
#pragma once

#include "source/program.h"

namespace nvcc_lite {

// A set of kinds. A type is also a namespace or an enumerator. Functions and variables are those at
// namespace scope.
using Kinds = std::uint8_t;
inline constexpr Kinds types = 1;
inline constexpr Kinds functions = 2;
inline constexpr Kinds variables = 4;
inline constexpr Kinds members = 8;
inline constexpr Kinds namespaces = 16; // For a namespace's head, which can mean no other type.
inline constexpr Kinds values = functions | variables;
inline constexpr Kinds all_kinds = types | values | members;

Kinds kind_of(const Program& program, DeclarationIndex index);

// Reads the uses in one declaration.
class NameUses {
public:
  NameUses(const Program& program, DeclarationIndex index);

  Kinds at(TokenIndex token) const; // None for a token that is no name.

private:
  const Program& program_;
  const Declaration& declaration_;
  bool sees_members_; // Whether a bare name can mean a member.
};

} // namespace nvcc_lite
