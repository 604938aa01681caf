// Programs that are no compilers behave under `nvcc-lite run`, and beside the shim, as without it.
#include "tests/support/sandbox.h"

#include <csignal>

namespace nvcc_lite::testing {
namespace {

class OtherPrograms : public ::testing::Test, protected Sandbox {
protected:
  OtherPrograms() { write("main.c", "int main(void) { return 0; }\n"); }

  // Starts `script` under run in a process group of its own, and sends signals once it is ready.
  Ran signalled(const std::string& script, const std::string& signalling) const {
    return run("rm -f ready; set -m; nvcc-lite run -- bash -c " + testing::quoted(script) +
               " & until test -e ready; do sleep 0.01; done; " + signalling + "; wait $!");
  }
};

TEST_F(OtherPrograms, EverySignalReachesTheBuild) {
  for (const std::string name : {"USR1", "ALRM", "XCPU", "RTMIN"}) {
    EXPECT_EQ(signalled("trap 'exit 7' " + name + "; touch ready; while :; do sleep 0.01; done",
                        "kill -" + name + " $!")
                  .status,
              7)
        << name;
  }
  signalled("echo $$ >pid; touch ready; while :; do sleep 0.01; done", "kill -KILL $!");
  EXPECT_TRUE(eventually([&] { return run("grep -q 'State:.[RS]' /proc/$(<pid)/status").status; }));
}

// Real-time signals queue, so each one that is sent is counted.
TEST_F(OtherPrograms, ASignalToTheWholeGroupArrivesOnce) {
  write("count.c", R"(#include <fcntl.h>
#include <signal.h>
int main(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, 0);
  creat("ready", 0666);
  int count = 0;
  while (sigwaitinfo(&all, 0) == SIGRTMIN) ++count;
  return count;
})");
  must("gcc count.c -o count");
  EXPECT_EQ(signalled("exec ./count", "kill -RTMIN -- -$!; kill -RTMIN+1 $!").status, 1);
}

TEST_F(OtherPrograms, ABuildThatDiesOfASignalIsSeenToDie) {
  write("wait.c", R"(#include <sys/wait.h>
#include <unistd.h>
int main(int count, char** words) {
  int status;
  if (fork() == 0) execvp(words[1], words + 1);
  wait(&status);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
})");
  EXPECT_EQ(run("gcc wait.c -o wait && ./wait nvcc-lite run -- sh -c 'kill $$'").status, SIGTERM);
}

TEST_F(OtherPrograms, TheBuildInheritsWhatItsCallerIgnores) {
  const std::string ignoring = "env --ignore-signal=CHLD,USR2 ";
  const std::string show = "grep -E '^Sig(Blk|Ign)' /proc/self/status";
  EXPECT_EQ(must(ignoring + "nvcc-lite run -- " + show).out, must(ignoring + show).out);
}

TEST_F(OtherPrograms, AScriptNeedsNoFirstLine) {
  write("build", "echo built\n");
  EXPECT_EQ(must("chmod +x build && nvcc-lite run -- ./build").out, "built\n");
  EXPECT_EQ(run("nvcc-lite run -- ./main.c").status, 126);
}

TEST_F(OtherPrograms, MuslProgramsRun) {
  must("musl-gcc main.c -o cc");
  must("nvcc-lite run -- bash -ec 'for round in {1..40}; do ./cc; done'");
}

TEST_F(OtherPrograms, ARecipeMaySetTheSanitizersOptions) {
  must("gcc -fsanitize=address main.c && nvcc-lite run -- env ASAN_OPTIONS=detect_leaks=0 ./a.out");
}

TEST_F(OtherPrograms, ACallerThatPreloadsALibraryGetsHits) {
  for (const std::string caller :
       {"ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=$(gcc -print-file-name=libasan.so) ",
        "fakeroot "}) {
    must("nvcc-lite clear; nvcc-lite stop");
    for (const Outcome expected : {Outcome::miss, Outcome::hit}) {
      EXPECT_EQ(must(caller + "nvcc-lite gcc -c main.c").err, "");
      EXPECT_EQ(last().outcome, expected) << caller << last().detail;
    }
    for (const pid_t process : processes()) {
      EXPECT_EQ(run("grep -E 'fakeroot' /proc/" + std::to_string(process) + "/maps").out, "");
    }
  }
}

TEST_F(OtherPrograms, RunWorksBesideOtherPreloads) {
  for (const std::string command : {"nvcc-lite run -- fakeroot", "fakeroot nvcc-lite run --"}) {
    EXPECT_THAT(must(command + " gcc -c main.c").err,
                ::testing::MatchesRegex("nvcc-lite: hit rate[^\n]* of 1 compile[^\n]*\n"));
  }
}

TEST_F(OtherPrograms, BearListsEachCompileOnce) {
  write("unit.cu", "__global__ void kernel() {}\n");
  for (const auto& [command, source] : {std::pair("bear -- nvcc-lite nvcc -c unit.cu", "unit.cu"),
                                        {"bear -- nvcc-lite gcc -c main.c", "main.c"},
                                        {"nvcc-lite run -- bear -- gcc -c main.c", "main.c"},
                                        {"bear -- nvcc-lite run -- gcc -c main.c", "main.c"}}) {
    EXPECT_THAT(must(command).err, Not(HasSubstr("ERROR")));
    EXPECT_EQ(run("grep -c '\"file\".*/" + std::string(source) + "' compile_commands.json").out,
              "1\n")
        << command;
  }
}

TEST_F(OtherPrograms, PreloadedLibrariesNeedNoGlibcAfter2_28) {
  const std::string needs =
      must("objdump -p " NVCC_LITE_BUILD_DIR "/{libexec/nvcc-lite/nvcc-lite-{root,run},"
           "daemon/process/preload/liblite_watch}.so")
          .out;
  EXPECT_THAT(needs, HasSubstr("libdl.so.2"));
  EXPECT_THAT(needs,
              Not(::testing::ContainsRegex("GLIBC_2\\.(29|[3-9][0-9])|GLIBCXX|CXXABI|R(UN)?PATH")));
}

} // namespace
} // namespace nvcc_lite::testing
