// What `verify` has to know of a result. Product::notes holds it.
#pragma once

#include "compilers/nvcc/plan/module_id.h"

namespace nvcc_lite {

struct BuildNotes {
  ModuleNaming naming{};
  std::string module_id{};
  bool host_repeatable = true; // Whether nvcc's temporary names stay out of the host code.
  bool host_pruned = false;
  bool host_optimised = false;

  static auto fields(auto& s) {
    return std::tie(s.naming, s.module_id, s.host_repeatable, s.host_pruned, s.host_optimised);
  }
};

} // namespace nvcc_lite
