// Takes __FILE__ and __LINE__ out of host code, for the passes that compile device code.
//
// Error macros put them into host functions, so that a moved line or another checkout would change
// the device passes' text. They are replaced only where they can be nothing but run-time values of
// the host: in the arguments of a plain function or constructor, and after `return`.
#pragma once

#include "source/host_functions.h"
#include "source/roots.h"
#include "source/selection.h"

#include <map>

namespace nvcc_lite {

using Replacements = std::map<TokenIndex, std::string_view>;

Replacements blind_host_places(const Program& program, const PruningRoots& roots,
                               const HostFunctions& host, const Selection& kept);

// A library may take its caller's place as a default argument, through __builtin_FILE() and
// __builtin_LINE(). Those become reads of this string, which are no constants. So a use as a
// constant is an error, and a use in device code shows the string in the device code.
inline constexpr std::string_view unknown_place = "nvcc-lite: no place";
void blind_default_places(const Program& program, const Selection& kept,
                          Replacements& replacements);

// The places in all functions of the user's headers, device code too, for marks. No compile takes
// these.
Replacements find_run_time_places(const Program& program, const PruningRoots& roots);

} // namespace nvcc_lite
