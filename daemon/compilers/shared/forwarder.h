// Sees through a script that only hands its arguments to another program, as installers put on
// PATH.
//
//   script  := shebang {comment} command {comment}     blank lines count as comments
//   shebang := "#!" ["/usr/bin/env "] [folder] ("sh" | "bash")
//   command := ["exec"] absolute-path "\"$@\""          the path is literal, in quotes or not
#pragma once

#include "common/util/environment.h"

namespace nvcc_lite {

// The program that running `path` comes down to. Nothing, unless `path` is such a script.
std::optional<std::string> forwarded_to(const std::string& path, const Environment& environment);

} // namespace nvcc_lite
