// sccache's options and settings, as CI scripts use them.
#include "tests/sccache/either.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::ContainsRegex;

INSTANTIATE_TEST_SUITE_P(, EitherSccache, ::testing::Values("lite", "real"),
                         [](const auto& test) { return test.param; });

TEST_P(EitherSccache, CountsFromStartToStop) {
  EXPECT_EQ(must("sccache --version").out, "sccache 0.11.0\n");
  EXPECT_EQ(run("sccache --stop-server").status, 2);
  must("sccache --start-server && sccache gcc -c a.c && sccache gcc -c a.c");
  EXPECT_THAT(must("sccache --stop-server").out, ContainsRegex("\nCache hits +1\n"));
  EXPECT_EQ(hits(), 0);
  must("sccache --start-server && rm a.o && sccache gcc -c a.c && test -s a.o");
  EXPECT_EQ(hits(), 1);
  must("sccache --zero-stats");
  EXPECT_EQ(stats()["stats"]["compile_requests"], 0);
  EXPECT_EQ(stats()["cache_location"], "Local disk: \"" + root() + "/home/.cache/sccache\"");
  for (const std::string arguments : {"", "--no-such-option", "-s -z", "-s --stats-format=xml"}) {
    EXPECT_EQ(run("sccache " + arguments).status, 2) << arguments;
  }
}

TEST_P(EitherSccache, ReadsItsFileBelowItsVariables) {
  write("../home/.config/sccache/config",
        "[cache.disk]\ndir = '" + path("filed") + "'\nsize = 3_000_000 # bytes\n");
  EXPECT_EQ(stats()["max_cache_size"], 3'000'000);
  EXPECT_THAT(stats()["cache_location"].get<std::string>(), HasSubstr("filed"));
  environment.set("SCCACHE_DIR", path("named"));
  environment.set("SCCACHE_CACHE_SIZE", "2G");
  EXPECT_EQ(stats()["max_cache_size"], 2LL << 30);
  EXPECT_THAT(stats()["cache_location"].get<std::string>(), HasSubstr("named"));
}

TEST_P(EitherSccache, KeepsWhatTheServerWasStartedWith) {
  must("SCCACHE_DIR=$PWD/cache SCCACHE_IDLE_TIMEOUT=0 SCCACHE_ERROR_LOG=$PWD/log sccache "
       "--start-server "
       "&& test -f log");
  must("mkdir sub && cd sub && sccache gcc -c ../a.c && SCCACHE_DIR=cache sccache gcc -c ../a.c");
  EXPECT_EQ(hits(), 1);
  EXPECT_TRUE(exists("cache") && !exists("sub/cache") && !exists("../home/.cache/sccache"));
  must("sccache --stop-server && sccache gcc -c a.c");
  EXPECT_THAT(stats()["cache_location"].get<std::string>(), HasSubstr("/home/.cache/sccache"));
}

TEST_P(EitherSccache, ObeysTheSwitches) {
  must("SCCACHE_NO_CACHE=1 sccache gcc -c a.c && sccache gcc -c a.c && SCCACHE_RECACHE=1 sccache "
       "gcc -c a.c && SCCACHE_C_CUSTOM_CACHE_BUSTER=x sccache gcc -c a.c");
  EXPECT_EQ(hits(), 0);
  must("CCACHE_DISABLE=1 sccache gcc -c a.c");
  EXPECT_EQ(hits(), 1);
}

TEST_F(Sccache, ShowsWhatTheRealOneShows) {
  if (!has_real_sccache()) {
    GTEST_SKIP() << "sccache 0.11 is not on PATH";
  }
  write("bad.c", "int a = ;\n");
  environment.set("SCCACHE_CACHE_SIZE", "1G");
  const std::string build =
      "sccache --start-server >said; for words in '-c a.c' '-c a.c' '-c bad.c' '-shared a.o'; do "
      "sccache gcc $words; done; "
      "(sccache -s; sccache --show-adv-stats) | sed -E '/^(Average|Cache size)/ s/ *[0-9].*//'";
  const auto comparable_json = [&] {
    nlohmann::json members = stats().flatten();
    for (const auto& [name, value] : members.items()) {
      value = contains_any(name, {"_duration", "/cache_size"}) ? nlohmann::json(value.is_number())
                                                               : value;
    }
    return members.dump(1);
  };
  const std::string text = must(build).out;
  const std::string json = comparable_json();
  must("sccache --stop-server && rm -r ~/.cache && ln -sf $REAL_SCCACHE bin/sccache");
  EXPECT_EQ(text, must(build).out);
  EXPECT_EQ(json, comparable_json());
}

TEST_F(Sccache, RunsAnotherCompilerUnchanged) {
  write("bin/rustc", "#!/bin/sh\nprintf '[%s]' \"$@\"; cat; cat <&7; echo warning >&2; exit 3\n");
  const Ran ran = run("chmod +x bin/rustc; echo in | sccache rustc - '--cfg=a b' '' 7<<<token");
  EXPECT_EQ(ran.status, 3);
  EXPECT_EQ(ran.out + ran.err, "[-][--cfg=a b][]in\ntoken\nwarning\n");
  EXPECT_EQ(stats()["stats"]["requests_unsupported_compiler"], 1);
}

TEST_F(Sccache, SharesItsCacheAndSettingsWithTheNativeName) {
  must("sccache gcc -c a.c && nvcc-lite gcc -c a.c");
  EXPECT_EQ(hits(), 1);
  EXPECT_EQ(must("SCCACHE_DIR=/a nvcc-lite config get cache_dir").out, "/a\n");
  EXPECT_EQ(must("SCCACHE_DIR=/a NVCC_LITE_DIR=/b nvcc-lite config get cache_dir").out, "/b\n");
}

TEST_F(Sccache, NamesTheBucketOnceIfTheEndpointHoldsItToo) {
  EXPECT_THAT(must("SCCACHE_BUCKET=b SCCACHE_ENDPOINT=https://b.s3.localhost nvcc-lite config get "
                   "remote_storage")
                  .out,
              HasSubstr("@endpoint=https://s3.localhost\n"));
}

TEST_F(Sccache, SaysWhatItCannotHonourAndCompiles) {
  write("broken", "[cache.redis]\npassword = hunter2\n");
  for (const std::string setting :
       {"GHA_ENABLED=on", "GCS_BUCKET=b", "CACHE_SIZE=lots", "CONF=broken"}) {
    EXPECT_EQ(must("SCCACHE_" + setting + " sccache gcc -c a.c").err, "");
    EXPECT_THAT(must("SCCACHE_" + setting + " sccache --dist-status").err,
                ::testing::AllOf(HasSubstr("ignored"), Not(HasSubstr("hunter2"))));
    EXPECT_EQ(must("SCCACHE_" + setting + " nvcc-lite gcc -c a.c").err, "");
  }
  EXPECT_EQ(hits(), 7);
}

} // namespace
} // namespace nvcc_lite::testing
