// What the preloaded library learns of real programs, and when it owns up to not knowing.
#include "compilers/shared/failures.h"
#include "process/process.h"
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

Accesses watched(const Sandbox& box, const std::string& command) {
  ProcessResult result =
      run_process({"/bin/sh", {"-c", command}, box.environment, box.work()}, {.watched = true}, {});
  EXPECT_TRUE(result.succeeded()) << result.diagnostics.err;
  EXPECT_EQ(result.diagnostics.err, "");
  return std::move(result.accesses).value();
}

TEST(Watch, SeesReadsVainLooksAndWritesOfAWholeTree) {
  const Sandbox box;
  box.write("sub/data", "");
  const Accesses accesses =
      watched(box, "test -e absent; (cd sub && env cat data) >made; echo >>log");
  EXPECT_EQ(accesses.unseen, "");
  EXPECT_TRUE(accesses.looked.at("absent").found_nothing());
  EXPECT_TRUE(accesses.looked.at(box.path("sub/data")).looks.contents);
  EXPECT_EQ(accesses.written, Words{"made"});
}

TEST(Watch, HoldsBackTheReadOfAFileThatCouldStillChangeUnnoticed) {
  const Sandbox box;
  // The shell mostly needs less than a tick.
  for (int round = 0; round < 20; ++round) {
    box.write("config.h", "1\n");
    const Accesses accesses = watched(box, "read value <config.h");
    EXPECT_TRUE(accesses.looked.at("config.h").target.older_than(file_clock()));
  }
}

// libfaketime reads its settings through the hooks, and cannot be asked the time until it has.
TEST(Watch, LeavesTheClockAloneWhileOnlyOldFilesAreRead) {
  Sandbox box;
  box.write("clock.c", "#include <stdlib.h>\nint clock_gettime(int, void*) { abort(); }\n");
  box.must("gcc -std=c2x -shared -fPIC clock.c -o clock.so");
  box.environment.set("LD_PRELOAD", box.path("clock.so"));
  EXPECT_TRUE(watched(box, "read line </etc/passwd").looked.at("/etc/passwd").looks.contents);
}

TEST(Watch, OwnsUpToAProgramThatItCannotSee) {
  const Sandbox box;
  box.write(
      "static.c",
      "#include <unistd.h>\nint main() { return execl(\"/bin/true\", \"true\", (char*)0); }\n");
  box.must("gcc -static static.c -o static");
  EXPECT_THAT(watched(box, "./static").unseen, HasSubstr("./static cannot be watched"));
  EXPECT_THAT(watched(box, "/bin/true; env -i /bin/true").unseen, HasSubstr("cannot be watched"));
}

TEST(Failures, OnlyAToolsOwnWordsTellOfNoMemory) {
  for (const char* said :
       {"g++: fatal error: Killed signal terminated program cc1plus",
        "\ncc1plus: out of memory allocating 8 bytes",
        "virtual memory exhausted: Cannot allocate memory",
        "ptxas fatal   : Memory allocation failure",
        "clang: error: unable to execute command: Killed", "LLVM ERROR: out of memory"}) {
    EXPECT_TRUE(tells_of_no_memory(said)) << said;
  }
  for (const char* said :
       {"a.c:1:2: error: #error out of memory", "    3 |   fail(\"out of memory\")",
        "clang.cpp:3:1: error: std::bad_alloc is private",
        "a.cu(4): error: identifier \"x\" is undefined\n    throw std::bad_alloc(x);"}) {
    EXPECT_FALSE(tells_of_no_memory(said)) << said;
  }
}

} // namespace
} // namespace nvcc_lite::testing
