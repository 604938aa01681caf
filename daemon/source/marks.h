// A number for each declaration that changes when it, or anything that it uses, does. One that has
// compiled without a diagnostic need not be checked again while its mark stays.
//
// It covers the declarations before it, through any chain of uses, and the templates and members
// after it that those name. Of the toolkit's and the compiler's headers it covers only whether a
// name is declared and defined, and the macros that configure them.
#pragma once

#include "source/blinding.h"

namespace nvcc_lite {

using Mark = std::uint64_t;

// By declaration. A file or a line that is only a run-time value does not count.
std::vector<Mark> marks_of(const Program& program, const PruningRoots& roots,
                           const PruningRules& rules);

// Of its own tokens alone.
Mark digest_of_tokens(const Program& program, DeclarationIndex index,
                      const Replacements& places = {});

} // namespace nvcc_lite
