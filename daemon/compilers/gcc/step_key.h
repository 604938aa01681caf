// The part of a host compile's key that comes from its flags.
#pragma once

#include "compilers/gcc/installation.h"
#include "engine/whole_cache.h"

namespace nvcc_lite {

// Whether lines, columns or paths reach the object.
bool shows_positions(const HostFlags& flags, const TextSummary& text);

// Leaves out macros and folders: the preprocessed text stands for them.
Key host_step_key(const Job& job, const HostCompiler& compiler, const HostFlags& flags,
                  const WholeCache& whole, bool positions);

// clang names an unnamed type by its position in __PRETTY_FUNCTION__.
bool names_a_position(std::string_view object);

} // namespace nvcc_lite
