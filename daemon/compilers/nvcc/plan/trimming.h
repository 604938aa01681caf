// Removes from a plan the images that no target GPU would load, and changes nothing else. In
// relocatable code, stand-ins take their place.
#pragma once

#include "compilers/nvcc/plan/plan.h"

namespace nvcc_lite {

struct Targets {
  std::vector<Arch> gpus{};
  bool oldest = false;

  std::string text() const;
};

// If detection is asked for and finds nothing, there is no target, and so no trimming.
Targets resolve_targets(const ArchChoice& choice, const std::vector<Arch>& detected);

// Whether the driver can use the image on this GPU.
bool runs_on(const Image& image, unsigned gpu);

Plan trim(Plan plan, const Targets& targets);

// The archs that have a real image, as "sm_86".
Words archs_of(const Plan& plan);

} // namespace nvcc_lite
