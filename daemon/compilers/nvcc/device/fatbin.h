// Packs a unit's images into its fatbin, and puts that into a host object made without it.
//
// The host side is compiled around a fatbin with no images. Only its data differs from the real
// one, so the object can be cached apart from the device code and have the section replaced.
#pragma once

#include "compilers/nvcc/unit/unit.h"

namespace nvcc_lite {

// `images` has a file for each of the plan's images; with none, the result is the empty fatbin.
Result<StepResult> pack_fatbin(const Unit& unit, const std::vector<Blob>& images);

// Returns nothing unless the two differ in their data alone, and `object` holds just the empty one.
std::optional<std::string> embed_fatbin(std::string_view object, const StepResult& empty,
                                        const StepResult& real, const PlanNames& names);

// The fatbin section of an object.
std::optional<std::string_view> fatbin_in(std::string_view object);

} // namespace nvcc_lite
