// A gcc or clang command line that compiles one C or C++ source to an object.
#pragma once

#include "compilers/host/flags.h"
#include "compilers/shared/outputs.h"

namespace nvcc_lite {

struct GccCommand {
  HostFlags flags{}; // With base_dir applied. The source is among them, since -x acts by position.
  std::string source{};
  Outputs outputs{};

  // What is passed on to the compiler: all but the outputs and -c.
  Words arguments() const;
  // Whether paths show only in debug information, under a prefix map. The key then holds them.
  bool maps_recorded_paths() const;
  KeyedCommand key(const Invocation& call) const;
};

Result<GccCommand> read_gcc_command(const Invocation& call);

} // namespace nvcc_lite
