// A gcc or clang command line that names sources.
#pragma once

#include "compilers/host/flags.h"
#include "compilers/shared/driver.h"

namespace nvcc_lite {

struct GccCommand {
  HostFlags flags{}; // With base_dir applied. The source is among them, since -x acts by position.
  std::string source{};
  Outputs outputs{};

  // Finds the source and the outputs. Fails unless the call can be taken apart into steps.
  Status understand();

  std::string chosen_language() const; // By -x, or "none".
  bool is_header() const;

  // What is passed on to the compiler: all but the outputs and -c.
  Words arguments() const;
  // Whether paths show only in debug information, under a prefix map. The key then holds them.
  bool maps_recorded_paths() const;
  KeyedCommand key(const Invocation& call) const;
};

Result<GccCommand> read_gcc_command(const Invocation& call);

} // namespace nvcc_lite
