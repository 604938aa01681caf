// Programs that stand between the build, nvcc-lite and the compiler.
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

class Wrappers : public ::testing::Test, protected Sandbox {
protected:
  Wrappers() { write("unit.c", "int NAME;\n"); }

  void script(const std::string& name, const std::string& text) const {
    write(name, "#!/bin/sh\n" + text + '\n');
    must("chmod +x " + name);
  }

  Outcome outcome(const std::string& command, const std::string& symbol = "NAME") const {
    EXPECT_THAT(must("rm -f unit.o; " + command + " && nm unit.o").out, HasSubstr(symbol));
    return last().outcome;
  }
};

TEST_F(Wrappers, AScriptAlwaysRunsAndItsCompilerIsCached) {
  script("mpicc", R"(echo >>runs; gcc -DNAME="${SYMBOL:-first}" "$@" || exit 9)");
  EXPECT_EQ(outcome("nvcc-lite ./mpicc -c unit.c", "first"), Outcome::miss);
  EXPECT_EQ(outcome("nvcc-lite ./mpicc -c unit.c", "first"), Outcome::hit);
  EXPECT_EQ(outcome("SYMBOL=second nvcc-lite ./mpicc -c unit.c", "second"), Outcome::miss);
  EXPECT_EQ(read("runs").size(), 3U);
  EXPECT_EQ(counters().get(Outcome::bypass), 0);
  EXPECT_EQ(run("nvcc-lite ./mpicc -c absent.c").status, 9);
}

TEST_F(Wrappers, SettingsBeforeAScriptReachItsCompiler) {
  script("mpicc", R"(exec gcc "$@")");
  EXPECT_EQ(outcome("nvcc-lite ./mpicc -c unit.c"), Outcome::miss);
  EXPECT_EQ(outcome("nvcc-lite namespace=other ./mpicc -c unit.c"), Outcome::miss);
  EXPECT_EQ(outcome("nvcc-lite namespace=other gcc -c unit.c"), Outcome::hit);
}

TEST_F(Wrappers, ASourceIsNeverOverwrittenByItsProgram) {
  write("main.c", "int main(void) { return 0; }\n");
  EXPECT_THAT(run("nvcc-lite gcc main.c -o ./main.c").err, HasSubstr("same as output"));
  EXPECT_THAT(read("main.c"), ::testing::StartsWith("int main"));
}

TEST_F(Wrappers, APrefixThatLeavesAChildDoesNotHoldATerminal) {
  script("prefix", "sleep 600 & exec \"$@\"");
  EXPECT_EQ(outcome("script -qec 'CCACHE_PREFIX=./prefix nvcc-lite gcc -c unit.c' typed"),
            Outcome::miss);
}

TEST_F(Wrappers, AProgramWithACompilersNameMayHandTheCallOn) {
  write("relay.c", "#include <unistd.h>\nint main(int n, char** v) { execv(v[0] = REAL, v); }\n");
  must(
      R"sh(gcc relay.c -DREAL="\"$(command -v gcc)\"" -o relay && mkdir links && ln -s ../relay links/gcc)sh");
  EXPECT_EQ(outcome("PATH=$PWD/links:$PATH nvcc-lite gcc -c unit.c"), Outcome::miss);
  EXPECT_EQ(outcome("PATH=$PWD/links:$PATH nvcc-lite gcc -c unit.c"), Outcome::hit);
}

TEST_F(Wrappers, LibtoolMakesASharedLibraryThoughItTakesUsForNvcc) {
  write("configure.ac", "AC_INIT(unit, 1)\nAM_INIT_AUTOMAKE(foreign no-dependencies)\nLT_INIT\n"
                        "AC_CONFIG_FILES(Makefile)\nAC_OUTPUT\n");
  write("Makefile.am", "lib_LTLIBRARIES = libunit.la\nnoinst_LTLIBRARIES = libpart.la\n"
                       "libunit_la_SOURCES = unit.c\nlibunit_la_LIBADD = libpart.la\n"
                       "libpart_la_SOURCES = part.c\n");
  write("part.c", "extern int NAME;\nint from_part(void) { return NAME; }\n");
  must("autoreconf -i && ./configure CC='nvcc-lite gcc' && make");
  EXPECT_THAT(must("nm -D .libs/libunit.so").out, HasSubstr("T from_part"));
  EXPECT_NE(run("nvcc-lite gcc -Xcompiler -fPIC -c unit.c").status, 0) << "this is not libtool's";
}

TEST_F(Wrappers, APrefixRunsInFrontOfMissesAlone) {
  script("prefix", "echo \"$1\" >>used; shift; exec \"$@\"");
  environment.set("CCACHE_PREFIX", path("prefix") + " word");
  EXPECT_EQ(outcome("nvcc-lite gcc -c unit.c"), Outcome::miss);
  EXPECT_EQ(outcome("nvcc-lite gcc -c unit.c"), Outcome::hit);
  EXPECT_EQ(read("used"), "word\n");
  EXPECT_THAT(must("CCACHE_PREFIX=absent nvcc-lite gcc -c unit.c").err,
              HasSubstr("absent is not found"));
}

TEST_F(Wrappers, APrefixCountsWithItsWordsAndItsProgram) {
  script("prefix", R"(name=$1; shift; exec "$@" -DNAME=$name)");
  EXPECT_EQ(outcome("CCACHE_PREFIX='./prefix one' nvcc-lite gcc -c unit.c", "one"), Outcome::miss);
  EXPECT_EQ(outcome("CCACHE_PREFIX='./prefix two' nvcc-lite gcc -c unit.c", "two"), Outcome::miss);
  edit("prefix", "=$name", "=edited");
  EXPECT_EQ(outcome("CCACHE_PREFIX='./prefix two' nvcc-lite gcc -c unit.c", "edited"),
            Outcome::miss);
}

TEST_F(Wrappers, ARealCcacheMayStandInFrontOrBehind) {
  environment.set("CCACHE_DIR", path("ccache"));
  write("main.c", "int main(void) { return 0; }\n");
  write("Makefile", "all:\n\tccache nvcc-lite gcc main.c -o program\n");
  must("ccache nvcc-lite gcc main.c -o program && make");
  EXPECT_EQ(counters().get(Outcome::hit), 1);
  EXPECT_EQ(outcome("nvcc-lite ccache gcc -c unit.c"), Outcome::miss);
  must("CCACHE_DISABLE=1 nvcc-lite gcc -c unit.c; env CCACHE_DISABLE=1 nvcc-lite gcc -c unit.c");
  EXPECT_EQ(counters().get(Outcome::hit), 1);
}

TEST_F(Wrappers, ABypassIsTimedAndListedWithItsCommandAndFolder) {
  script("other", "sleep 0.3");
  must("nvcc-lite ./other -c unit.c '-DA=a b'");
  EXPECT_EQ(last().bypass, Bypass::other_compiler);
  EXPECT_GE(last().seconds, 0.3);
  const std::string listed = must("nvcc-lite explain --bypassed").out;
  EXPECT_THAT(listed, HasSubstr("other -c unit.c '-DA=a b'"));
  EXPECT_THAT(listed, ::testing::ContainsRegex("Folder +" + work()));
}

TEST_F(Wrappers, DoctorNoticesABuildThatGoesPastUs) {
  const Ran past = run("gcc -c unit.c && nvcc-lite doctor gcc");
  EXPECT_EQ(past.status, 1);
  EXPECT_THAT(past.out, HasSubstr("unit.o was made without nvcc-lite"));
  EXPECT_THAT(must("nvcc-lite gcc -c unit.c && nvcc-lite doctor gcc").out,
              HasSubstr("reached nvcc-lite"));
}

} // namespace
} // namespace nvcc_lite::testing
