// Changes a unit's surroundings again and again, and compares each result with the plain
// compiler's: the status, the diagnostics, the depfile and the code.
//
// MUTATION_SEED chooses the first chain of changes, and MUTATION_COUNT the length of each chain.
#include "tests/surroundings/world.h"

#include <array>
#include <iostream>

namespace nvcc_lite::testing {
namespace {

constexpr std::array compilers{"gcc", "clang++", "nvcc", "g++", "clang"};

// An object from before shows what a failed compile leaves. nvcc's temporary names are left out,
// and so are the stamps in a line table: a hit has those of the copy that was first compiled.
constexpr std::string_view outcome_of = R"sh(
outcome() {
  out=$PWD/out; rm -rf out $1 && mkdir out && echo old >out/unit.o
  (eval "$2") >out/said 2>&1; echo $? >out/status
  if [[ $2 = *unit.cu* && $(<out/status) = 0 ]]; then
    (cd out; objdump -drs -j .text -j .data unit.o; nm -g unit.o; cuobjdump -sass -ptx unit.o; rm unit.o) |
      sed -E 's/\.rodata[-+]0x.*//' >out/code
  fi
  mv out $1
}
)sh";

class Surroundings : public ::testing::TestWithParam<std::uint32_t> {};

TEST_P(Surroundings, ChangeNothingButWhatTheyChangeForTheCompiler) {
  const Environment variables = Environment::current();
  const std::uint32_t seed =
      parse_number<std::uint32_t>(variables.get("MUTATION_SEED")).value_or(0) + GetParam();
  const std::string compiler = compilers[seed % compilers.size()];
  const int count =
      parse_number<int>(variables.get("MUTATION_COUNT")).value_or(compiler == "nvcc" ? 12 : 40);
  Sandbox box;
  box.environment.set("NVCC_LITE_ALWAYS_PARK", "true");
  World world(box, compiler, seed);
  std::cout << "seed " << seed << ", " << compiler << '\n';
  int differences = 0;
  int failures = 0;
  for (int done = 0; done < count; ++done) {
    std::cout << "  " << world.mutate() << '\n';
    const std::string difference =
        box.must(std::string(outcome_of) + "outcome ours " +
                 testing::quoted(world.command("nvcc-lite")) + "; outcome plain " +
                 testing::quoted(world.command("")) + "; diff -r ours plain | head -n 30")
            .out;
    EXPECT_EQ(difference, "") << world.command("nvcc-lite");
    differences += difference.empty() ? 0 : 1;
    failures += box.read("plain/status") == "0\n" ? 0 : 1;
  }
  const Counters counters = box.counters();
  const std::int64_t reused = counters.get(Outcome::hit) + counters.get(Outcome::steps_hit) +
                              counters.get(Outcome::partial);
  // Only links, and what the compiler rejects, may go past the cache.
  EXPECT_LE(counters.get(Outcome::bypass) - counters.get(Bypass::linking), failures);
  EXPECT_TRUE(reused > 0 || failures > count / 2);
  std::cout << "totals: mutations=" << count << " differences=" << differences
            << " rejected=" << failures << " whole=" << counters.get(Outcome::hit)
            << " steps=" << reused - counters.get(Outcome::hit) << '\n';
}

INSTANTIATE_TEST_SUITE_P(Chain, Surroundings, ::testing::Values(0, 1, 2));

} // namespace
} // namespace nvcc_lite::testing
