// The steps of gcc and clang, without their texts.
#pragma once

#include "compilers/host/installation.h"
#include "source/preprocessed.h"

namespace nvcc_lite {

bool is_ignored_seed(const HostFlag& flag, const Invocation& call);

// Whether one of them, such as -g, puts lines and paths into the object.
bool flags_show_positions(const HostFlags& flags);

// It writes "text.ii".
Step preprocess_step(const HostCompiler& compiler, const HostFlags& flags, const Invocation& call);

// With these, the preprocessor looks for precompiled headers wherever a compile will.
Words precompiled_header_flags(const HostCompiler& compiler);

// It writes "object.o". Its key leaves out macros, folders and the source's path: the caller adds
// the text that stands for them. `paths` is given where positions reach the object.
Step compile_step(const HostCompiler& compiler, const HostFlags& flags, const Invocation& call,
                  const std::optional<Digest>& paths);

// clang names an unnamed type by its position in __PRETTY_FUNCTION__, which assert prints.
bool names_a_position(const HostCompiler& compiler, const StepResult& compiled);

// What -D and -U name, also through -Wp.
Words macro_definitions(const HostFlags& flags);

} // namespace nvcc_lite
