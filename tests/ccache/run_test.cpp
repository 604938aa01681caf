// `nvcc-lite run`, around each kind of build.
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::ContainsRegex;

class RunCommand : public ::testing::Test, protected Sandbox {
protected:
  RunCommand() {
    write("p/a.c", "int answer(void) { return 42; }\n");
    write("p/kernel.cu", "__global__ void kernel() {}\n");
  }

  void expect_two_units_cached(const std::string& build, const std::string& clean) const {
    const std::string files = "find p -type f ! -name '*.o' -exec cksum {} +";
    const std::string before = must(files).out;
    EXPECT_THAT(must("nvcc-lite run -- " + build).err, HasSubstr("0 of 2 compiles"));
    EXPECT_THAT(must(clean + " && nvcc-lite run -- " + build).err,
                ContainsRegex("^nvcc-lite: hit rate 100.*2 of 2 compiles.*s of CPU time saved"));
    EXPECT_EQ(must(files).out, before);
  }
};

TEST_F(RunCommand, CachesAMakefileThatNamesCompilersByTheirFullPaths) {
  write("p/Makefile", "all: a.o kernel.o\nCC := $(shell command -v gcc-$$(gcc -dumpversion))\n"
                      "%.o: %.cu\n\t$(shell command -v nvcc) -ccbin $(CXX) -c $<\n");
  expect_two_units_cached("make -j2 -C p", "rm p/*.o");
  must("cd p && gcc -c a.c -o plain.o && cmp a.o plain.o");
}

TEST_F(RunCommand, CachesACMakeBuildThatIsConfiguredAlready) {
  write("p/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(p C CUDA)\nadd_library(p a.c kernel.cu)\n");
  must("cmake -S p -B build -G Ninja -DCMAKE_CUDA_ARCHITECTURES=80-real");
  expect_two_units_cached("cmake --build build", "ninja -C build clean");
  EXPECT_THAT(must("nvcc-lite run ninja -C build").err, HasSubstr("no compile reached"));
}

TEST_F(RunCommand, CachesAMesonBuild) {
  write("p/meson.build", "project('p', 'c', 'cuda')\nstatic_library('p', 'a.c', 'kernel.cu')\n");
  must("meson setup build p"); // It puts any ccache that it finds in front of the compilers.
  expect_two_units_cached("meson compile -C build", "ninja -C build clean");
}

TEST_F(RunCommand, ACompileIsCachedOnceHoweverItIsReached) {
  write("bin/gcc",
        "#!/bin/sh\nexec " + std::string(trim(must("command -v gcc").out)) + " \"$@\"\n");
  must("chmod +x bin/gcc && nvcc-lite gcc -c p/a.c");
  EXPECT_THAT(must("nvcc-lite run -- bash -ec 'gcc -c p/a.c; nvcc-lite gcc -c p/a.c; bin/gcc -c "
                   "p/a.c; " NVCC_LITE_BUILD_DIR
                   "/lib/nvcc-lite/compilers/gcc -c p/a.c; gcc-ar --version; ccache gcc -c p/a.c; "
                   "nvcc-lite run gcc -c p/a.c'")
                  .err,
              ContainsRegex("1 of 1 compile.*\n.*6 of 6 compiles.*saved\n$"));
}

TEST_F(RunCommand, KeepsTheCommandsWordsStreamsAndStatus) {
  const Ran ran = run(
      R"(echo in | nvcc-lite run -- sh -c 'cat; printf "<%s>" "$@"; exit 7' sh '[a,b]' '' -- --help)");
  EXPECT_EQ(ran.status, 7);
  EXPECT_EQ(ran.out, "in\n<[a,b]><><--><--help>");
  EXPECT_EQ(run("nvcc-lite run -- no-such-command").status, 127);
  must("CCACHE_MAXSIZE=lots nvcc-lite run -- gcc -c p/a.c && test -s a.o");
  EXPECT_THAT(run("nvcc-lite run --").err, HasSubstr("the command is missing"));
  EXPECT_EQ(
      run("nvcc-lite run -- sh -c 'trap \"exit 9\" TERM; kill $PPID; while :; do sleep 0.05; done'")
          .status,
      9);
}

TEST_F(RunCommand, WorksFromAFolderWithASpaceAndWithSanitizedPrograms) {
  write("main.c", "int main(void) { return 0; }\n");
  must("mkdir 'a b' && cp -r " NVCC_LITE_BUILD_DIR "/{bin,libexec} 'a b'");
  EXPECT_THAT(must("ASAN_OPTIONS=detect_leaks=0 'a b'/bin/nvcc-lite run -- sh -ec "
                   "'gcc -fsanitize=address -c main.c; gcc -fsanitize=address main.o; ./a.out'")
                  .err,
              ContainsRegex("^nvcc-lite: hit rate.*0 of 1 compile.*1 call bypassed\n$"));
}

} // namespace
} // namespace nvcc_lite::testing
