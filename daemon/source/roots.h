// The declarations that act though nothing names them. Pruning starts from these.
//
// A wrong drop is usually a compile error, and the whole text then decides. Each root here stands
// against a drop that would go unnoticed.
#pragma once

#include "source/users.h"

namespace nvcc_lite {

enum class Side : std::uint8_t { host, device };

struct PruningRules {
  Side side = Side::host;
  std::string used{};          // The identifiers that generated code will add.
  bool checks_toolkit = false; // Whether the flags may find fault with the toolkit's own headers.
  bool emits_unused_statics = false; // Functions and constants, as without optimisation.
  bool emits_local_statics = false;  // Those of unused functions, as in relocatable code.
  bool warns_of_statics = false;     // Of unused static functions in headers.
  bool warns_of_shadows = false;
  bool blinds_defaults =
      false; // Only if the caller then searches the device code for `unknown_place`.
  std::uint64_t header_settings = 0;  // Stands for what the marks leave out of system headers.
  std::size_t large_text = 1'000'000; // In tokens. A check of less is never slow.
};

enum class Root : std::uint8_t {
  none,
  structure, // It changes what other code means: an operator, a using-directive, an unknown shape.
  emitted,   // It puts something into the object, or gets a warning for being unused.
};

// What a #pragma line does.
enum class Pragma : std::uint8_t {
  attached, // It goes with the code that follows.
  state,    // It lasts, wherever it stands.
  unknown,  // It stays, with the last declaration that starts at or before the next token.
};

// Whether a warning option's name may cover unused functions.
bool may_name_unused_warnings(std::string_view option);

Pragma kind_of_pragma(std::string_view line);

struct PruningRoots {
  PruningRoots(const Program& program, const PruningRules& rules);

  Users users;
  std::vector<Root> of_declaration;
  // Naming one of these may instantiate a kernel, or a variable that is initialised at start-up.
  ByName<bool> has_side_effects;
  ByName<bool> warns_if_unused;
};

// Names that the language and the compilers use with no token to show it.
const Words& implied_names();

} // namespace nvcc_lite
