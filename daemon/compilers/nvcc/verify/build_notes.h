// What `verify` has to know of a result. Product::notes holds it.
#pragma once

#include "compilers/nvcc/plan/module_id.h"

namespace nvcc_lite {

struct BuildNotes {
  ModuleNaming naming{};
  std::string module_id{};
  std::string kept_stem{};     // As in HostPlan.
  bool host_repeatable = true; // Whether two plain runs give the same host code.

  static auto fields(auto& s) {
    return std::tie(s.naming, s.module_id, s.kept_stem, s.host_repeatable);
  }
};

} // namespace nvcc_lite
