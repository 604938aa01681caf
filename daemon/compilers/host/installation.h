// What one gcc or clang consists of, as its own runs on empty files show.
#pragma once

#include "compilers/host/flags.h"
#include "compilers/shared/prober.h"

namespace nvcc_lite {

struct HostCompiler {
  enum class Family : std::uint8_t { gcc, clang };

  Family family = Family::gcc;
  std::string version{};
  Tool tool{};
  Words builtin_folders{};
  bool starts_scripts = false;
  Words programs{};               // All that it runs.
  bool may_add_positions = false; // As a script does that adds -g.
  bool may_add_lto = false;

  bool is_clang() const { return family == Family::clang; }
};

// `variables` are set for it, and `source_name` chooses the language unless the flags do. An
// earlier answer serves only if it was given in the same `surroundings`.
Result<HostCompiler> probe_host_compiler(Prober& prober, const std::string& path,
                                         const HostFlags& flags, std::string_view source_name,
                                         const Words& variables = {},
                                         const Digest& surroundings = {});

} // namespace nvcc_lite
