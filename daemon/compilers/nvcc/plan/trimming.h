// Removes from a plan the images that no target GPU would load, and changes nothing else.
//
// Thrust and CUB put the list of archs into their symbols' names, so a shorter -gencode list would
// give objects that do not link with full ones. The plan is therefore made for the user's list, and
// steps are then taken out of it. With cubins for sm_80, sm_86 and sm_90 and the target 8.9, only
// sm_86 stays: it is what the driver would have loaded.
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

// The archs that have an image, as "sm_86".
Words archs_of(const Plan& plan);

} // namespace nvcc_lite
