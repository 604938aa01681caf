// What cannot be honoured reaches the user, and never a script that reads a compiler's output.
#include "tests/sccache/either.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;

using Notice = Sccache;

TEST_F(Notice, IsKeptForTheCommandsAndNotPrintedToAScript) {
  write("build/.nvcc-lite.conf", "pruning = false\n");
  const Ran ran = must("cd build && SCCACHE_GHA_ENABLED=on sccache gcc -c ../a.c");
  EXPECT_EQ(ran.out + ran.err, "");
  const auto both = AllOf(HasSubstr("\"pruning\" is not a setting"), HasSubstr("GHA_ENABLED"));
  EXPECT_THAT(must("nvcc-lite stats").out, both);
  EXPECT_THAT(run("nvcc-lite doctor gcc").out, both);
  EXPECT_THAT(must("sccache --show-stats").err, both);
  EXPECT_EQ(nlohmann::json::parse(must("nvcc-lite stats --json").out)["notices"].size(), 2U);

  must("touch -d '1 minute ago' ../nvcc-lite-*/notices-*/* && nvcc-lite stats --zero");
  EXPECT_THAT(must("nvcc-lite stats").out, Not(HasSubstr("Notices")));
}

TEST_F(Notice, IsSaidOnceToATerminal) {
  write(".nvcc-lite.conf", "pruning = false\n");
  const std::string on_terminal = "script -qec 'nvcc-lite gcc -c a.c' typescript";
  must("nvcc-lite gcc -c a.c");
  EXPECT_THAT(must(on_terminal).out, HasSubstr("is not a setting"));
  EXPECT_EQ(must(on_terminal).out, "");
  must("touch -d '2 days ago' ../nvcc-lite-*/notices-*/*");
  EXPECT_THAT(must(on_terminal).out, HasSubstr("is not a setting"));
}

TEST_F(Notice, EndsTheOutputOfRun) {
  write(".nvcc-lite.conf", "pruning = false\n");
  EXPECT_THAT(split(must("nvcc-lite run -- sh -c 'gcc -c a.c && gcc -c a.c'").err, "\n"),
              ElementsAre(HasSubstr("is not a setting"), HasSubstr("hit rate")));
}

TEST_F(Notice, ALostCacheIsSaidOnceAndNotToConfigure) {
  environment.set("NVCC_LITE_MAX_SIZE", "lots");
  EXPECT_EQ(must("cp a.c conftest.c && nvcc-lite gcc -c conftest.c").err, "");
  EXPECT_THAT(must("nvcc-lite gcc -c a.c").err, HasSubstr("compiling without the cache"));
  EXPECT_EQ(must("nvcc-lite gcc -c a.c").err, "");
}

TEST_F(Notice, AMistakeInSccachesSettingsIsNamedUnderOurOwnNameToo) {
  write("broken", "[cache.redis]\npassword = hunter2\n");
  EXPECT_THAT(run("SCCACHE_CONF=broken SCCACHE_CACHE_SIZE=lots nvcc-lite doctor gcc").out,
              AllOf(HasSubstr("broken:2: this is not TOML"), HasSubstr("SCCACHE_CACHE_SIZE"),
                    Not(HasSubstr("hunter2"))));
}

} // namespace
} // namespace nvcc_lite::testing
