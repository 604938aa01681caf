// Turning nvcc-lite on without a launcher word: links with compilers' names and the CMake module.
// Also the man page and the completions that are installed with them.
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

constexpr std::string_view links = NVCC_LITE_BUILD_DIR "/lib/nvcc-lite/compilers";

class DropIn : public ::testing::Test, protected Sandbox {
protected:
  DropIn() {
    write("a.c", "int answer(void) { return 42; }\n");
    write("main.cpp", "void launch();\nint main(int count, char**) { if (count > 1) launch(); }\n");
    write("kernel.cu", "__global__ void kernel() {}\nvoid launch() { kernel<<<1, 1>>>(); }\n");
    environment.set("PACKAGING", NVCC_LITE_SOURCE_DIR "/packaging");
    environment.set("LINKS", links);
  }

  void masquerade() { environment.set("PATH", std::string(links) + ':' + environment.get("PATH")); }

  // Builds twice from clean, and expects the second time to be all hits.
  void expect_cached(const std::string& make, std::int64_t units) const {
    must(make + " && " + make + " clean && nvcc-lite -z && " + make);
    const Counters counted = counters();
    EXPECT_EQ(counted.get(Outcome::hit), units);
    EXPECT_EQ(counted.get(Outcome::miss) + counted.get(Outcome::partial), 0);
  }
};

TEST_F(DropIn, LinksGiveWhatTheirCompilersGive) {
  // Two folders of links, as when ccache's are on PATH too.
  const std::string names =
      "gcc g++ cc c++ clang clang++ gcc-$(gcc -dumpversion) $(gcc -dumpmachine)-g++ "
      "clang++-$(clang -dumpversion | cut -d. -f1)";
  const Ran result = must("mkdir more; for name in " + names + R"(; do
      ln -s $LINKS/gcc more/$name
      $name -c a.c -o plain.o 2>plain.txt && $name --version >>plain.txt || exit
      for round in 1 2; do
        (PATH=$PWD/more:$LINKS:$PATH; $name -c a.c && $name --version >&2) 2>a.txt &&
          cmp a.o plain.o && diff a.txt plain.txt && rm a.o || exit
      done
      echo $name
    done)");
  EXPECT_GE(counters().get(Outcome::hit), std::ssize(split(result.out)));
}

TEST_F(DropIn, ALinkWithNoCompilerBehindItSaysSo) {
  const Ran result = run("ln -s $(command -v nvcc-lite) gcc-99 && PATH=$PWD:$PATH gcc-99 -c a.c");
  EXPECT_EQ(result.status, 127);
  EXPECT_THAT(result.err, HasSubstr("gcc-99: no such compiler"));
}

TEST_F(DropIn, AnNvccNamedByItsFullPathLeavesNothingInTheCache) {
  must("nvcc=$(command -v nvcc) && PATH=$LINKS:$PATH $nvcc -c kernel.cu && test -s kernel.o");
  EXPECT_EQ(counters().get(Outcome::miss), 0);
}

TEST_F(DropIn, MakeBuildsWithOneJobSlot) {
  write("Makefile", "program: a.o main.o kernel.o\n\tnvcc $^ -o $@\n"
                    "%.o: %.cu\n\tnvcc -c $<\nclean:\n\trm *.o program\n");
  environment.set("NVCC_LITE_JOBS", "1");
  masquerade();
  expect_cached("make -j3", 3);
  must("./program");
}

TEST_F(DropIn, CMakeDetectsTheCompilersBehindTheLinks) {
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\n"
                          "add_executable(program main.cpp kernel.cu)\n");
  masquerade();
  EXPECT_THAT(must("cmake -B build -G 'Unix Makefiles' -DCMAKE_CUDA_ARCHITECTURES=80-real").out,
              HasSubstr("CUDA compiler identification is NVIDIA"));
  EXPECT_THAT(read("build/CMakeCache.txt"), HasSubstr(std::string(links) + "/nvcc"));
  expect_cached("make -C build", 2);
  must("build/program");
}

TEST_F(DropIn, FindCudaAndTheCMakeModule) {
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\n"
                          "find_package(nvcc-lite REQUIRED)\nfind_package(CUDA REQUIRED)\n"
                          "cuda_add_executable(program main.cpp kernel.cu)\n");
  must("CUDA_NVCC_EXECUTABLE=$LINKS/nvcc cmake -B build -G 'Unix Makefiles'");
  expect_cached("make -C build", 2);
  must("build/program");
}

TEST_F(DropIn, TheManPageHasEveryCommandAndOption) {
  const std::string page =
      replace_all(read(NVCC_LITE_BUILD_DIR "/packaging/nvcc-lite.1"), "\\-", "-");
  const Words words = split(must(R"(
    for command in $(nvcc-lite --help | sed -n '/^Commands:/,/^$/ s/^  \([a-z]*\) .*/\1/p'); do
      echo $command
      nvcc-lite $command --help | grep '^  -' | grep -v -e --help | grep -o -e '--[a-z-]*' || true
    done)")
                                .out);
  EXPECT_TRUE(has(words, "--json"));
  for (const std::string& word : words) {
    EXPECT_THAT(page, HasSubstr(' ' + word));
  }
}

TEST_F(DropIn, BashAndFishComplete) {
  write("bash", R"(source "$PACKAGING/completions/nvcc-lite.bash"
    COMP_WORDS=($1) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _nvcc_lite nvcc-lite "${COMP_WORDS[-1]}"; echo "${COMPREPLY[@]}")");
  write("fish", "source $PACKAGING/completions/nvcc-lite.fish; complete -C $argv[1] | cut -f1");
  for (const std::string shell : {"bash bash", "fish --no-config fish"}) {
    EXPECT_EQ(must(shell + " 'nvcc-lite expl'").out, "explain\n");
    EXPECT_EQ(must(shell + " 'nvcc-lite stats --mark'").out, "--markdown\n");
    EXPECT_EQ(must(shell + " 'nvcc-lite config set host_r'").out, "host_route\n");
  }
}

} // namespace
} // namespace nvcc_lite::testing
