// Everything around one small unit, and a seeded series of changes to it: its headers, links,
// search paths, variables and flags, the compiler's configuration and the working folder.
#pragma once

#include "tests/support/sandbox.h"

#include <random>

namespace nvcc_lite::testing {

class World {
public:
  // `compiler` is gcc, g++, clang, clang++ or nvcc.
  World(const Sandbox& box, std::string compiler, std::uint32_t seed);

  // Makes one more change, or takes the last one back, and describes it.
  std::string mutate();

  // A shell command that compiles to $out/unit.o, and may write $out/unit.d.
  std::string command(const std::string& launcher) const;

private:
  // One thing that can vary: each choice is a piece of the command, or a command that sets it up.
  struct Dial {
    enum class Kind : std::uint8_t { files, variable, flags, folder, wrapper, action };

    Kind kind;
    Words choices;
    std::size_t chosen = 0;
  };

  void add_file_dials();
  void add_command_dials();
  void add_configuration_dial();
  void add_kind_dials();
  std::string turn(Dial& dial, std::size_t choice);
  std::string chosen(Dial::Kind kind) const;

  const Sandbox& box_;
  std::string compiler_;
  std::string program_;
  std::string source_;
  std::mt19937 random_;
  std::vector<Dial> dials_;
  std::vector<std::pair<std::size_t, std::size_t>> undo_;
};

} // namespace nvcc_lite::testing
