// The module id: _HASH_LENGTH_NAME_TAIL, which names a unit's anonymous namespaces on both sides.
//
// HASH is of --orig_src_path_name. TAIL is the first external symbol, or its CRC-32 if it is long;
// without one it comes from the seed, or else from the process id. Checkouts can share cubins only
// if they agree on the id, and two objects can be linked only if they differ in it.
#pragma once

#include "base/digest.h"
#include "compilers/nvcc/plan/plan.h"

namespace nvcc_lite {

struct ModuleNaming {
  std::string path{};  // Given as --orig_src_path_name.
  bool seeded = false; // Whether a fixed seed is added.

  static auto fields(auto& self) { return std::tie(self.path, self.seeded); }
};

inline constexpr std::string_view module_seed = "1";

// A name that every checkout agrees on, and one that no other object has.
std::string shared_module_path(std::string_view source);
std::string private_module_path(std::string_view source, const Digest& object);

Plan with_module_naming(Plan plan, const ModuleNaming& naming);

// Whether another object with the same id would fail to link beside this one under nvcc as well:
// the id is in no visible symbol, or it comes from a symbol that only this object may define.
bool id_is_safe_in(std::string_view object, std::string_view id);

bool id_is_random(std::string_view id);

} // namespace nvcc_lite
