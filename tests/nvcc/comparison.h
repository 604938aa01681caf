// Builds a unit with plain nvcc and through nvcc-lite, and compares what a user could see of each.
//
// It shares no code with the product's `verify`: cuobjdump and binutils read the outputs.
// NVCC_LITE_TEST_NVCC and NVCC_LITE_TEST_HOST name the compilers (default: nvcc and gcc).
#pragma once

#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {

// u.cu: a kernel with a branch for each arch, an anonymous namespace, and a header with one string.
extern const std::string_view kernel_source;
inline const std::string one_arch = " -gencode arch=compute_80,code=sm_80 ";
// Cubins for sm_80 and sm_90.
extern const std::string two_archs;

constexpr std::string_view unused_variable = "__global__ void lax() { int unused; }\n";

struct Call {
  std::string arguments{}; // As typed in a shell.
  std::string output = "u.o";
  std::string variables{}; // As typed before the command.
  std::string depfile = "u.d";
  std::string device_link{}; // Flags for `nvcc -dlink`, whose images then count, if it can run.
  Words kept{};              // If any, only these of plain nvcc's images are expected.
};

// All text has the module id and nvcc's temporary names blanked.
struct Built {
  struct Image {
    std::string name; // "sm_80" for a cubin, "compute_80" for PTX.
    std::string text;
  };

  Ran ran{};
  std::optional<std::string> bytes{};
  std::optional<std::string> depfile{};
  std::vector<Image> images{};
  std::string symbols{};
  std::string host_code{};

  Words image_names() const;
};

class Comparison : public ::testing::Test {
protected:
  void SetUp() override;

  // Each builds both ways, compares, and checks the counters. `ours` and `record` tell the rest.
  void compiles(const Call& call); // Neither a whole hit nor a bypass.
  void bypasses(const Call& call, Bypass reason);
  void compiles_then_hits(const Call& call);

  // The two halves, for a test that compares several builds with one of plain nvcc's.
  void build_plain(const Call& call);
  void compiles_like_plain(const Call& call);

  // Expects a whole hit, with the very bytes of `ours`.
  void hits(const Call& call);

  // Compiles through nvcc-lite alone, which must not bypass.
  void launch(const std::string& arguments, const std::string& variables = "");
  // Links with plain nvcc, and gives what the program prints.
  std::string link_and_run(const std::string& objects) const;

  // Makes `nvcc` a toolkit of links in the folder "toolkit", with a profile of its own.
  void use_toolkit_of_links();

  std::string compiler() const;

  Sandbox box;
  std::string nvcc;
  std::string host; // Empty for no -ccbin.
  Built plain;
  Built ours;
  CompileRecord record;

private:
  std::string profile_variable(const std::string& name) const; // Quoted for the shell.
  Built build(const Call& call, const std::string& launcher) const;
  Built build_counted(const Call& call);
  void inspect(const Call& call, Built& built) const;
  void compare(const Call& call);
};

// Runs only when NVCC_LITE_SLOW_TESTS=1.
class Slow : public Comparison {
protected:
  void SetUp() override;
};

} // namespace nvcc_lite::testing
