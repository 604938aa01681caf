// What one gcc or clang consists of, and where it looks for headers, as it tells itself.
#pragma once

#include "compilers/gcc/flags.h"
#include "engine/job.h"
#include "engine/preprocessed.h"

namespace nvcc_lite {

struct HostCompiler {
  enum class Family : std::uint8_t { gcc, clang };

  Family family = Family::gcc;
  std::string version{};
  Tool tool{};
  Words files{}; // The driver, and what it starts, loads or reads.
  std::vector<ProgramLookup> programs{};
  Words builtin_folders{};

  // The inputs of a compile with these flags, still without its sources.
  InputList inputs_for(const HostFlags& flags) const;
};

// The answer is remembered while the files stay as they are. Throws Abandoned.
// `variables` are set for it, and `source_name` chooses the language unless the flags do.
HostCompiler probe_host_compiler(Job& job, const std::string& path, const HostFlags& flags,
                                 std::string_view source_name, const Words& variables = {});

// Finds a program on the PATH of `variables`, in which nvcc puts its own folders before the
// caller's.
ProgramLookup lookup_under(const std::string& name, const Words& variables, const Request& request);

// A digest of these files' contents. Throws Abandoned if one cannot be read.
Digest identity_of(Job& job, const Words& files);

// Adds what one pass of the preprocessor read and showed.
void add_pass(InputList& inputs, const TextSummary& text, const std::vector<std::uint32_t>& roots);

} // namespace nvcc_lite
