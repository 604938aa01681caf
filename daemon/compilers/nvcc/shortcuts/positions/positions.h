// Short cut: keys leave out line numbers and file names, where those reach no output.
//
// A new comment in a header moves every line below it, and changes no token. The steps are then
// found by their tokens, and nothing but the preprocessor runs.
//
// The generated host code that is found in this way has the old line numbers. That is harmless
// unless the host compiler shows one, as in a warning. Then the code is generated anew.
#pragma once

#include "compilers/nvcc/self_checks.h"
#include "compilers/nvcc/text.h"

namespace nvcc_lite {

// Whether the setting allows it, and moved lines and another file name leave this toolkit's PTX
// alone.
bool ignores_positions(const Settings& settings, SelfChecks& checks);

// Whether a flag or the text puts positions into the host's object.
bool host_flags_show_positions(const Unit& unit);
bool host_text_shows_positions(const Unit& unit, const Text& host);

// Whether a host compile has shown positions all the same.
bool has_shown_positions(const Result<StepResult>& host_compile);
// Whether none of those can be from the stub, which a fingerprint's run has made with pinned lines.
bool leaves_pinned_stub_unmentioned(const Result<StepResult>& host_compile, const Blob& stub);

} // namespace nvcc_lite
