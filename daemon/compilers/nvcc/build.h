// Makes one unit from its plan: chooses the route, and joins the host and device sides.
#pragma once

#include "compilers/nvcc/module_id.h"
#include "compilers/nvcc/unit.h"

namespace nvcc_lite {

// What `verify` has to know of a result, and what Product::notes holds.
struct BuildNotes {
  ModuleNaming naming{};
  std::string module_id{};
  bool device_repeatable = true; // Whether nvcc's temporary names stay out of the images.
  bool host_repeatable = true;

  static auto fields(auto& s) {
    return std::tie(s.naming, s.module_id, s.device_repeatable, s.host_repeatable);
  }
};

// Also stores the whole result. With `system_headers`, the dependencies include those.
// Throws Abandoned and Cancelled.
Product build_unit(Job& job, const Plan& plan, const Toolkit& toolkit, WholeCache& whole,
                   bool system_headers);

} // namespace nvcc_lite
