// Takes __FILE__ and __LINE__ out of host code, for the passes that compile device code.
//
// Error macros put them into host functions, so that a moved line or another checkout would change
// the device passes' text. They are replaced only where they can be nothing but run-time values of
// the host: in the arguments of a plain function or constructor, and after `return`.
#pragma once

#include "source/roots.h"
#include "source/selection.h"

#include <map>

namespace nvcc_lite {

using Replacements = std::map<TokenIndex, std::string_view>;

Replacements blind_host_places(const Program& program, const PruningRoots& roots,
                               const Selection& kept);

// The same in all functions of the user's headers, device code too. No compile takes these.
Replacements find_run_time_places(const Program& program, const PruningRoots& roots);

} // namespace nvcc_lite
