// The calls of gcc and clang that are cached whole, or as one compile for each source.
#include "tests/gcc/host_compiler.h"

namespace nvcc_lite::testing {
namespace {

class OtherCalls : public HostCompiler {
protected:
  void misses_then_hits(const std::string& arguments, const Words& outputs = {"unit.o"}) {
    for (const Outcome expected : {Outcome::miss, Outcome::hit}) {
      const CompileRecord record = compare(arguments, outputs);
      EXPECT_EQ(name_of(record.outcome), name_of(expected))
          << arguments << ": " << record.detail << join(record.causes, "; ");
    }
  }
};

TEST_P(OtherCalls, SideOutputsAreRestored) {
  for (const auto& [flags, file] :
       std::vector<std::pair<std::string, std::string>>{{"-g -gsplit-dwarf", "unit.dwo"},
                                                        {"--coverage -frandom-seed=1", "unit.gcno"},
                                                        {"-fstack-usage", "unit.su"},
                                                        {"-Wp,-MMD,deps", "deps"},
                                                        {"-S", "unit.s"}}) {
    misses_then_hits(flags + " -Iinclude -c unit.c", {"unit.o", file});
    EXPECT_TRUE(box.exists(file)) << file;
  }
  box.edit("include/value.h", "1", "2");
  misses_then_hits("-fstack-usage -Iinclude -c unit.c", {"unit.o", "unit.su"});
  EXPECT_EQ(compile("-save-temps -Iinclude -c unit.c").bypass, Bypass::keeps_intermediates);
  EXPECT_EQ(compile("-ftime-report -Iinclude -c unit.c").bypass, Bypass::side_output);
}

TEST_P(OtherCalls, AnotherFolderHitsUnlessItShows) {
  checkout("first");
  checkout("second");
  for (const auto& [flags, expected] : std::vector<std::pair<std::string, Outcome>>{
           {"-Wp,-MMD,deps", Outcome::hit},
           {"-Wp,-MMD,deps -g -gz", Outcome::miss},
           {"--coverage -frandom-seed=1", Outcome::miss}}) {
    compile(flags + " -Iinclude -c unit.c", "first");
    EXPECT_EQ(compare(flags + " -Iinclude -c unit.c", {"unit.o", "deps"}, "second").outcome,
              expected)
        << flags;
  }
}

TEST_P(OtherCalls, UnknownFlagsCostOnlyTheCutOffs) {
  for (const std::string& flags :
       is_clang()
           ? Words{"-mllvm -inline-threshold=1", "-Weverything", "-g -ffile-compilation-dir=."}
           : Words{"-frecord-gcc-switches", "-fno-working-directory", "-fsplit-wide-types"}) {
    misses_then_hits(flags + " -Iinclude -c unit.c");
  }
  EXPECT_EQ(compare("-fno-such-flag -Iinclude -c unit.c").bypass, Bypass::compile_failed);
}

TEST_P(OtherCalls, EveryVersionOfASourceHits) {
  for (const Outcome expected : {Outcome::miss, Outcome::hit}) {
    for (int version = 0; version < 18; ++version) {
      box.write("conftest.c", "int value = " + std::to_string(version) + ";\n");
      EXPECT_EQ(compile("-fstack-usage -c conftest.c").outcome, expected) << version;
    }
  }
}

TEST_P(OtherCalls, SideInputsAreFollowed) {
  const std::string call =
      (is_clang() ? "-fsanitize=address -fsanitize-ignorelist=list" : "-specs=list") +
      std::string(" -Iinclude -c unit.c");
  for (const char* text :
       {is_clang() ? "fun:other\n" : "*cc1_options:\n+ -fPIE\n",
        is_clang() ? "fun:value\n" : "*cc1_options:\n+ -fstack-protector-all\n"}) {
    box.write("list", text);
    misses_then_hits(call);
  }
}

TEST_P(OtherCalls, AProfileIsAnInput) {
  if (is_clang()) {
    box.write("unit.prof", "value:10:1\n 0: 1\n");
    misses_then_hits("-O2 -fprofile-sample-use=unit.prof -Iinclude -c unit.c");
    box.write("unit.prof", "value:90000:9000\n 0: 9000\n");
    misses_then_hits("-O2 -fprofile-sample-use=unit.prof -Iinclude -c unit.c");
    return;
  }
  box.write("unit.c", "int main(int n, char** v) { return n > 1 ? v[1][0] == 0 : 0; }\n");
  box.must("gcc -O2 -fprofile-generate -c unit.c && gcc -fprofile-generate unit.o -o trial");
  for (const char* training : {"./trial", "./trial word"}) {
    box.must(training);
    misses_then_hits("-O2 -fprofile-use -c unit.c");
  }
}

TEST_P(OtherCalls, AFileThatIsAppendedToIsNeverReplayed) {
  const std::string call =
      (is_clang() ? "-MJ notes" : "-O2 -fopt-info-all=notes") + std::string(" -Iinclude -c unit.c");
  compare(call, {"unit.o", "notes"});
  compare(call, {"unit.o", "notes"});
  EXPECT_NE(box.read("notes"), "");
}

TEST_P(OtherCalls, AssemblyFollowsItsHeadersAndIncludes) {
  box.write("unit.S", "#include \"value.h\"\n.long VALUE\n.include \"more.inc\"\n");
  for (const char* text : {".long 1\n", ".long 2\n"}) {
    box.write("more.inc", text);
    misses_then_hits("-Iinclude -MD -c unit.S", {"unit.o", "unit.d"});
  }
  box.edit("include/value.h", "1", "2");
  misses_then_hits("-Iinclude -MD -c unit.S", {"unit.o", "unit.d"});
}

TEST_P(OtherCalls, APrecompiledHeaderIsMadeAndUsedFromTheCache) {
  const std::string file = is_clang() ? "value.h.pch" : "value.h.gch";
  const std::string use = "-include value.h -c unit.c";
  box.write("unit.c", "int value(void) { return VALUE; }\n");
  for (const char* text : {"enum { VALUE = 1 };\n", "enum { VALUE = 2 };\n"}) {
    box.write("value.h", text);
    for (const Outcome expected : {Outcome::miss, Outcome::hit}) {
      box.must("rm -f " + file);
      EXPECT_EQ(compile("-x c-header value.h -o " + file).outcome, expected);
      EXPECT_EQ(compare(use).outcome, expected);
    }
  }
  // clang refuses one that is older than its header, and gcc goes on using it.
  box.must("touch -d 2020-01-01 value.h");
  compare(use);
  compile("-x c-header value.h -o " + file);
  box.must(compiler + ' ' + use);
}

TEST_P(OtherCalls, SeveralSourcesAreCachedOneByOne) {
  box.write("main.c", "int value(void);\nint main(void) { int unused; return value(); }\n");
  for (const char* flags : {"-Wall -MD -c", "-Wall -lm -Wl,--as-needed -o program"}) {
    compare(flags + std::string(" -Iinclude main.c unit.c"), {"main.o", "unit.d", "program"});
  }
  box.must("nvcc-lite stats --zero");
  box.edit("include/value.h", "1", "7");
  const std::string build = "nvcc-lite " + compiler + " -Wall -lm -Wl,--as-needed -o program ";
  EXPECT_EQ(box.run(build + "-Iinclude main.c unit.c && ./program").status, 7);
  const Counters counters = box.counters();
  EXPECT_EQ(counters.get(Outcome::hit), 1);
  EXPECT_EQ(counters.get(Outcome::miss), 1);
  EXPECT_EQ(counters.get(Bypass::linking), 1);

  EXPECT_THAT(box.run(build + "main.c").err, HasSubstr("undefined reference to `value'"));
  box.edit("unit.c", "VALUE", "undeclared");
  compare("-Wall -Iinclude main.c unit.c -o program", {"program"});
  EXPECT_THAT(box.must("ls -A").out, Not(HasSubstr("nvcc-lite")));
}

TEST_P(OtherCalls, TheCommentOfCcacheIsObeyed) {
  box.write("unit.c", "// ccache:disable\n" + box.read("unit.c"));
  EXPECT_EQ(compare("-Iinclude -c unit.c").bypass, Bypass::disabled_in_source);
}

INSTANTIATE_TEST_SUITE_P(Both, OtherCalls, ::testing::Values("gcc", "clang"),
                         [](const auto& info) { return info.param; });

TEST(WholeCalls, FollowAPluginHoweverItsCompilerEnds) {
  for (const auto& [compiler, ending] :
       {std::pair("gcc", ""), {"clang", ""}, {"gcc", "atexit(leave);"}}) {
    const Sandbox box;
    box.write("unit.c", "int value;\n");
    const std::string call =
        std::string("nvcc-lite ") + compiler + " -fplugin=./plugin.so -c unit.c";
    for (const std::string word : {"one", "two"}) {
      box.write("plugin.c", R"(#include <stdio.h>
#include <stdlib.h>
int plugin_is_GPL_compatible;
int plugin_init(void) { return 0; }
void leave(void) { _Exit(0); }
__attribute__((constructor)) void greet(void) { fputs(")" +
                                word + R"(", stderr); )" + ending + "}\n");
      box.must("gcc -shared -fPIC plugin.c -o plugin.so");
      EXPECT_EQ(box.must(call).err, word) << compiler << ' ' << ending;
      EXPECT_EQ(box.must(call).err, word);
    }
    EXPECT_GT(box.counters().get(Outcome::hit), 0);
  }
}

TEST(WholeCalls, FollowAVariableThatOnlyAPluginReads) {
  for (const auto& [reading, hits] :
       {std::pair(R"(getenv("GREETING"))", 1),
        {R"(secure_getenv("GREETING"))", 1},
        {R"(({ char** at = environ; while (strncmp(*at, "GREETING=", 9)) ++at; *at + 9; }))", 0}}) {
    SCOPED_TRACE(reading);
    const Sandbox box;
    box.write("plugin.c", std::string(R"(#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int plugin_is_GPL_compatible;
int plugin_init(void) { return fputs()") +
                              reading + ", stderr) < 0; }\n");
    box.write("unit.c", "int value;\n");
    box.must("gcc -shared -fPIC plugin.c -o plugin.so");
    for (const std::string word : {"one", "two", "one"}) {
      EXPECT_EQ(box.must("GREETING=" + word + " nvcc-lite gcc -fplugin=./plugin.so -c unit.c").err,
                word);
    }
    EXPECT_EQ(box.counters().get(Outcome::hit), hits);
  }
}

} // namespace
} // namespace nvcc_lite::testing
