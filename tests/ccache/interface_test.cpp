// ccache's options and settings, as CI scripts use them.
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::StartsWith;

// `ccache` is a link to nvcc-lite, and none of nvcc-lite's own settings names a cache.
class Ccache : public ::testing::Test, protected Sandbox {
protected:
  Ccache() {
    environment.unset("NVCC_LITE_DIR");
    environment.set("REAL_CCACHE", trim(run("command -v ccache").out));
    environment.set("PATH", path("bin") + ':' + environment.get("PATH"));
    write("a.c", "int answer(void) { return 42; }\n");
    write("b.c", "int other(void) { return 7; }\n");
    must("mkdir bin && ln -s " + testing::quoted(NVCC_LITE_SHIM) + " bin/ccache && " +
         "touch -d '1 hour ago' a.c b.c");
  }

  std::string out(const std::string& command) const { return std::string(trim(must(command).out)); }

  std::string counter(const std::string& name) const {
    return out("ccache --print-stats | sed -n 's/^" + name + "\\t//p'");
  }

  bool has_real_ccache() const {
    return run("$REAL_CCACHE --print-version").out.starts_with("4.14");
  }
};

// These run against the real ccache too, which shows that they ask the right thing.
class EitherCcache : public Ccache, public ::testing::WithParamInterface<std::string> {
protected:
  void SetUp() override {
    if (GetParam() == "real") {
      if (!has_real_ccache()) {
        GTEST_SKIP() << "ccache 4.14 is not on PATH";
      }
      must("ln -sf $REAL_CCACHE bin/ccache");
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, EitherCcache, ::testing::Values("lite", "real"),
                         [](const auto& test) { return test.param; });

TEST_P(EitherCcache, ServesTheGitHubAction) {
  EXPECT_THAT(out("ccache --version"), StartsWith("ccache version 4.14"));
  EXPECT_THAT(out("ccache --help"), HasSubstr("--verbose"));
  must(R"(ccache --set-config=cache_dir="$PWD/.ccache" && ccache --set-config=max_size=500M &&
          ccache --set-config=compression=true && ccache --set-config=compiler_check=content)");
  const std::string shown = out("ccache -p");
  const std::string origin = '(' + root() + "/home/.config/ccache/ccache.conf) ";
  EXPECT_THAT(shown, HasSubstr(origin + "cache_dir = " + path(".ccache") + '\n'));
  EXPECT_THAT(shown, HasSubstr(origin + "max_size = 500.0 MB\n"));
  EXPECT_THAT(shown, HasSubstr(origin + "compiler_check = content\n"));
  EXPECT_THAT(shown, HasSubstr("(default) direct_mode = true\n"));
  EXPECT_EQ(out("ccache -z"), "Statistics zeroed");
  EXPECT_THAT(out("ccache -s -v"), ContainsRegex("Files: +0\n"));

  must("ccache gcc -c a.c && ccache gcc -c a.c && ccache gcc -shared a.o -o a.so");
  EXPECT_THAT(out("ccache -s -v"), ContainsRegex("Files: +[1-9]"));
  const std::string json = out("ccache --print-stats --format=json");
  for (const char* member : {"\"direct_cache_hit\": 1,", "\"preprocessed_cache_hit\": 0,",
                             "\"cache_miss\": 1,", "\"called_for_link\": 1,"}) {
    EXPECT_THAT(json, HasSubstr(member));
  }
  EXPECT_THAT(out("ccache --evict-older-than 7d"), HasSubstr("Removed files: 0"));

  // The folder is archived while everything still runs, and restored in another place.
  must("cp -a .ccache restored && rm a.o");
  must("ccache -o cache_dir=$PWD/restored -z && ccache gcc -c a.c && test -s a.o");
  EXPECT_EQ(counter("direct_cache_hit"), "1");
}

TEST_P(EitherCcache, SummarisesInTheSameWords) {
  must("ccache -M 2 && ccache gcc -c a.c && ccache gcc -c a.c && ccache gcc -shared a.o -o a.so");
  EXPECT_EQ(must("ccache -s stray words | tr -s ' '").out, R"(Cacheable calls: 2 / 3 (66.67%)
 Hits: 1 / 2 (50.00%)
 Direct: 1 / 1 (100.0%)
 Preprocessed: 0 / 1 ( 0.00%)
 Misses: 1 / 2 (50.00%)
Uncacheable calls: 1 / 3 (33.33%)
Local storage:
 Cache size (GiB): 0.0 / 2.0 ( 0.00%)
 Hits: 1 / 2 (50.00%)
 Misses: 1 / 2 (50.00%)
)");
}

TEST_P(EitherCcache, SavesLimitsAndClears) {
  environment.set("CCACHE_DIR", path("cache"));
  EXPECT_EQ(out("ccache -M 5"), "Set cache size limit to 5.0 GiB");
  EXPECT_EQ(out("ccache -F 900"), "Set cache file limit to 900");
  EXPECT_EQ(out("ccache -k max_size -k max_files"), "5.0 GiB\n900");
  EXPECT_EQ(out("CCACHE_MAXSIZE=1.5G ccache -k max_size"), "1.5 GB");
  EXPECT_EQ(read("cache/ccache.conf"), "max_size = 5\nmax_files = 900\n");

  must("ccache gcc -c a.c && ccache -c");
  EXPECT_NE(counter("files_in_cache"), "0");
  must("ccache -d other -C");
  EXPECT_NE(counter("files_in_cache"), "0");
  must("ccache -C");
  EXPECT_EQ(counter("files_in_cache"), "0");
  EXPECT_EQ(out("ccache -k max_files"), "900");

  must("echo \"int big[] = {$(seq -s, 1 7 200000)};\" >big.c && ccache gcc -c big.c");
  EXPECT_GT(std::stoi(counter("cache_size_kibibyte")), 20);
  must("CCACHE_MAXSIZE=20k ccache -c");
  EXPECT_LE(std::stoi(counter("cache_size_kibibyte")), 20);
  must("ccache gcc -c a.c && find cache -type f -exec touch -d '8 days ago' {} + &&"
       "ccache --evict-older-than 7d");
  EXPECT_EQ(counter("files_in_cache"), "0");
}

TEST_P(EitherCcache, ObeysTheSwitches) {
  must("CCACHE_DISABLE=1 ccache gcc -c a.c && ccache disable=true gcc -c a.c && test -s a.o");
  EXPECT_EQ(counter("cache_miss"), "0");
  must("CCACHE_READONLY=1 ccache gcc -c a.c && ccache gcc -c a.c && CCACHE_RECACHE= ccache gcc -c "
       "a.c");
  EXPECT_EQ(counter("direct_cache_hit"), "0");
  must("CCACHE_READONLY=1 ccache gcc -c a.c");
  EXPECT_EQ(counter("direct_cache_hit"), "1");
  must("CCACHE_NODIRECT=1 ccache gcc -c a.c");
  EXPECT_EQ(counter("preprocessed_cache_hit"), "1");
  must("CCACHE_SLOPPINESS=time_macros,pch_defines CCACHE_COMPILERCHECK=mtime ccache ccache gcc -c "
       "a.c");
  EXPECT_EQ(counter("direct_cache_hit"), "2");

  const Ran refused = run("CCACHE_DISABLE=0 ccache gcc -c a.c");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("CCACHE_NODISABLE"));
}

TEST_P(EitherCcache, HitsAcrossCheckoutsWithBaseDir) {
  environment.set("CCACHE_BASEDIR", work());
  write("one/a.c", "const char* file = __FILE__;\n");
  must("touch -d '1 hour ago' one/a.c && cp -a one two && cp -a one three");
  must("cd one && CCACHE_NOHASHDIR=1 ccache gcc -g -c $PWD/a.c");
  must("cd two && CCACHE_NOHASHDIR=1 ccache gcc -g -c $PWD/a.c");
  EXPECT_EQ(counter("direct_cache_hit"), "1");
  must("cd three && ccache gcc -g -c $PWD/a.c");
  EXPECT_THAT(read("three/a.o"), HasSubstr(path("three")));
}

TEST_P(EitherCcache, PutsFilesWhereItIsTold) {
  must("CCACHE_DIR=$PWD/cache CCACHE_UMASK=002 CCACHE_LOGFILE=$PWD/log CCACHE_TEMPDIR=$PWD/temp "
       "CCACHE_REMOTE_STORAGE=file:$PWD/remote bash -ec 'umask 077; ccache gcc -c a.c; ccache -s'");
  EXPECT_THAT(read("log"), HasSubstr("a.c"));
  EXPECT_TRUE(exists("temp"));
  EXPECT_EQ(out("find cache ! -perm -g+rw"), "");
  EXPECT_EQ(out("stat -c %a a.o"), "600");

  must("CCACHE_REMOTE_STORAGE=file:$PWD/remote ccache gcc -c a.c");
  EXPECT_EQ(counter("direct_cache_hit"), "1");
  EXPECT_NE(counter("remote_storage_hit"), "0");
}

TEST_P(EitherCcache, RanksTheSources) {
  environment.set("CCACHE_DIR", path("cache"));
  write("cache/ccache.conf", "# ours\r\nnamespace = cache \r\nbase_dir = $HOME/x\r\n"
                             "sloppiness =\r\n  locale\r\n  modules\r\nlater_option = 1\r\n");
  write("project/ccache.conf", "namespace = project\n");
  write("named.conf", "namespace = named\n");
  EXPECT_EQ(out("ccache -k namespace -k base_dir"), "cache\n" + root() + "/home/x");
  EXPECT_THAT(out("ccache -k sloppiness"), ContainsRegex("locale.*modules"));
  must("mkdir project/build");
  EXPECT_EQ(out("cd project/build && ccache -k namespace"), "project");
  EXPECT_EQ(out("cd project && CCACHE_CONFIGPATH=../named.conf ccache -k namespace"), "named");
  EXPECT_EQ(out("cd project && CCACHE_NAMESPACE=variable ccache -k namespace"), "variable");
}

TEST_P(EitherCcache, ChoosesTheCompiler) {
  must("CCACHE_COMPILER=clang ccache gcc -c a.c");
  EXPECT_THAT(read("a.o"), HasSubstr("clang version"));
  must("mkdir tools && ln -s $(command -v clang) tools/own-cc && "
       "CCACHE_PATH=$PWD/tools ccache own-cc -c --ccache-skip -O2 b.c");
  EXPECT_THAT(read("b.o"), HasSubstr("clang version"));
}

TEST_P(EitherCcache, RefusesBadInputAndKeepsTheFile) {
  environment.set("CCACHE_DIR", path("cache"));
  write("cache/ccache.conf", "# ours\nmax_size = 1G\n");
  for (const std::string arguments : {"-M lots", "-F many", "-o compression=1", "-o no_such_key=1",
                                      "-o max_size", "-k no_such_key", "--no-such-option", "-M",
                                      "--evict-older-than soon", "--print-stats --format=xml"}) {
    const Ran refused = run("ccache " + arguments);
    EXPECT_EQ(refused.status, 1) << arguments;
    EXPECT_NE(refused.err, "") << arguments;
  }
  must("ccache -M 2G");
  EXPECT_EQ(read("cache/ccache.conf"), "# ours\nmax_size = 2G\n");
}

TEST_P(EitherCcache, CachesWithEveryOddFileThatCcacheAccepts) {
  environment.set("CCACHE_DIR", path("cache"));
  environment.set("ON", "true");
  const std::string remote = "remote_storage = file:" + path("remote");
  const Words files{"max_size = 5G # five",
                    "max_size = +.5e1Gibberish",
                    "max_size = 0x10",
                    "max_size = 1e30",
                    "umask = 00002",
                    "umask = +2",
                    "umask =",
                    "compression_level = +3",
                    "compression_level = -128",
                    "max_files = 18446744073709551615",
                    "MAX_SIZE = lots",
                    "max-size = lots",
                    "a.b c = $UNSET",
                    "= 1",
                    "[x] = 1",
                    std::string("# \0", 3),
                    "stats = $ON",
                    "debug_dir =\n\fdebug",
                    '#' + std::string(2 << 20, ' '),
                    remote + "|@layout=local",
                    remote + "|layout=local",
                    remote + " nothing=1 @nothing read-only=1 update-mtime=1",
                    remote + " data-timeout=999d"};
  for (const std::string& text : files) {
    write("cache/ccache.conf", text + '\n');
    EXPECT_EQ(must("rm -f a.o; ccache gcc -c a.c && test -s a.o").status, 0) << text.substr(0, 80);
  }
  EXPECT_EQ(counter("direct_cache_hit"), std::to_string(files.size() - 1));
  EXPECT_EQ(out("CCACHE_MAXSIZE='5G # five' CCACHE_UMASK=00002 ccache -k max_size -k umask"),
            "5.0 GB\n002");
}

TEST_F(Ccache, SaysWhatItCannotHonour) {
  for (const std::string setting :
       {"PREFIX_CPP=env", "REMOTE_ONLY=1", "RESHARE=1", "REMOTE_STORAGE=absent://bucket",
        "REMOTE_STORAGE=file:relative"}) {
    EXPECT_THAT(
        must("CCACHE_" + setting + " ccache gcc -c a.c && nvcc-lite stats").out,
        ContainsRegex("CCACHE_" + setting.substr(0, setting.find('=')) + ": .* is ignored: "));
  }
  EXPECT_EQ(counter("direct_cache_hit"), "4");
}

TEST_F(Ccache, ListsTheRealOnesKeysAndCounters) {
  if (!has_real_ccache()) {
    GTEST_SKIP() << "ccache 4.14 is not on PATH";
  }
  for (const std::string names : {" -p | cut -d' ' -f2", " --print-stats | cut -f1"}) {
    EXPECT_EQ(out("ccache" + names), out("$REAL_CCACHE" + names));
  }
}

TEST_F(Ccache, SharesAFolderWithTheRealOne) {
  if (environment.get("REAL_CCACHE").empty()) {
    GTEST_SKIP() << "ccache is not on PATH";
  }
  environment.set("CCACHE_DIR", path("cache"));
  const std::string theirs = "find cache -path cache/lite-1 -prune -o -type f -exec cksum {} +";
  const std::string ours = "find cache/lite-1 -type f -exec cksum {} +";
  must("$REAL_CCACHE gcc -c a.c && ccache gcc -c a.c && nvcc-lite stop");
  std::string before = out(theirs);
  must("ccache -z -c --evict-older-than 0s -C && ccache gcc -c a.c && nvcc-lite stop");
  EXPECT_EQ(out(theirs), before);

  before = out(ours);
  must("$REAL_CCACHE -z -c -X 3 --evict-older-than 0s -C");
  EXPECT_EQ(out(ours), before);
  must("ccache gcc -c a.c");
  EXPECT_EQ(counter("direct_cache_hit"), "1");
}

TEST_F(Ccache, SaysWhatItReallyIs) {
  EXPECT_THAT(out("ccache --version"), HasSubstr("nvcc-lite " NVCC_LITE_VERSION));
  EXPECT_EQ(out("nvcc-lite --version | sed -n 1p"), "nvcc-lite version " NVCC_LITE_VERSION);
}

TEST_F(Ccache, EveryNameUsesOneCache) {
  must("nvcc-lite -M 3G -z && nvcc-lite gcc -c a.c && ccache nvcc-lite gcc -c a.c");
  EXPECT_EQ(counter("direct_cache_hit"), "1");
  EXPECT_EQ(out("nvcc-lite -s"), out("ccache -s"));
  EXPECT_EQ(out("nvcc-lite config get max_size"), "3.0 GB");
}

TEST_F(Ccache, StartsInTheFolderThatScriptsArchive) {
  must("ccache gcc -c a.c");
  EXPECT_EQ(out("nvcc-lite config get cache_dir"), root() + "/home/.cache/ccache");
}

TEST_F(Ccache, NativeSettingsOutrankAllButTheCommandLine) {
  environment.set("CCACHE_MAXSIZE", "1G");
  EXPECT_EQ(out("NVCC_LITE_MAX_SIZE=2G ccache -k max_size"), "2.0 GB");
  EXPECT_THAT(must("ccache -M 3G").err, HasSubstr("CCACHE_MAXSIZE overrides it"));
  must("NVCC_LITE_DISABLE=1 ccache disable=false host_route=false gcc -c a.c");
  EXPECT_EQ(counter("cache_miss"), "1");
}

TEST_F(Ccache, ListsIgnoredSettingsAndHidesCredentials) {
  environment.set("CCACHE_SLOPPINESS", "locale");
  environment.set("CCACHE_TOKEN", "hunter2");
  environment.set("CCACHE_REMOTE_STORAGE", "redis://user:hunter2@127.0.0.1");
  EXPECT_THAT(out("nvcc-lite config"), ContainsRegex("sloppiness +ignored +.CCACHE_SLOPPINESS"));
  EXPECT_THAT(out("nvcc-lite config && nvcc-lite config --json && ccache -p -k remote_storage"),
              ::testing::AllOf(HasSubstr("127.0.0.1"), Not(HasSubstr("hunter2"))));
}

TEST_F(Ccache, AProjectFileChoosesNoProgramUnlessTrusted) {
  write("ccache.conf", "compiler = clang\n");
  EXPECT_THAT(must("ccache gcc -c a.c && nvcc-lite stats").out, HasSubstr("may not set compiler"));
  EXPECT_THAT(read("a.o"), HasSubstr("GCC"));
  must("CCACHE_SAFE_DIRS=$PWD ccache gcc -c a.c");
  EXPECT_THAT(read("a.o"), HasSubstr("clang version"));
}

TEST_F(Ccache, AnOptionThatIsMissingHereStopsTheWholeCall) {
  must("ccache gcc -c a.c");
  const Ran refused = run("ccache -C --dry-run");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("--dry-run"));
  EXPECT_NE(counter("files_in_cache"), "0");
}

TEST_F(Ccache, ABadFileIsNamedAndCanBeMended) {
  environment.set("CCACHE_DIR", path("cache"));
  write("cache/ccache.conf", "\nmax_size = lots\n");
  EXPECT_THAT(run("ccache gcc -c a.c").err, HasSubstr("ccache.conf:2: max_size: \"lots\""));
  must("nvcc-lite --help && ccache -M 1G && ccache gcc -c a.c");
}

} // namespace
} // namespace nvcc_lite::testing
