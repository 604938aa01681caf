// A host compiler that is a script, as Debian, Nix, Spack and many sites have.
//
//   #!/bin/sh
//   exec /usr/bin/g++ "$@" $SITE_FLAGS
//
// Every step runs the script itself, and the files that it reads are watched as any tool's are. Its
// variables cannot be watched, since a shell copies them all as it starts. So each word of the
// script counts as the name of one: SITE_FLAGS here, and also `exec` and `usr`, which do no harm.
// If the script could use a variable without naming it, the whole environment counts.
#pragma once

#include "compilers/host/installation.h"

namespace nvcc_lite {

bool is_script(const std::string& path);

// The words of a shell script that could be variables. Nothing if it could use others too.
std::optional<Words> variables_named_in(std::string_view script);

// As probe_host_compiler(), for a compiler that is or starts a script. The flags are those of a
// pass and of the compile.
Result<HostCompiler> probe_scripted_compiler(Prober& prober, const std::string& path,
                                             const HostFlags& pass, const HostFlags& compile,
                                             const Words& variables);

} // namespace nvcc_lite
