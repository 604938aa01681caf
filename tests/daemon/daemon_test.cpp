// The daemon's life, its scheduling and single faults, with the real compilers.
#include "common/protocol/protocol.h"
#include "engine/schedule/machine.h"
#include "tests/daemon/rig.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <thread>

namespace nvcc_lite::testing {
namespace {

using ::testing::MatchesRegex;

// The most steps that ran at one time.
int most_at_once(const std::vector<CompileRecord>& records) {
  constexpr double clock_slack = 0.005; // Each call reads two clocks to place its steps.
  std::vector<std::pair<double, int>> changes;
  for (const CompileRecord& record : records) {
    for (const StepRecord& step : record.steps) {
      if (step.seconds > 2 * clock_slack) {
        changes.emplace_back(record.start + step.start + clock_slack, 1);
        changes.emplace_back(record.start + step.start + step.seconds - clock_slack, -1);
      }
    }
  }
  std::ranges::sort(changes);
  int now = 0;
  int most = 0;
  for (const auto& [time, change] : changes) {
    most = std::max(most, now += change);
  }
  return most;
}

class Daemon : public ::testing::Test, public Rig {
protected:
  Daemon() {
    for (const char* name : {"a", "b", "c"}) {
      write(std::string(name) + ".c", std::string("int ") + name + "(void) { return 1; }\n");
    }
    write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  }

  // Puts an assembler on PATH that logs its process id and, with HOLD set, waits for `release`.
  // HOLD is in no key, so held and free calls share their entries.
  void hold_assembler() {
    // Paths under /proc are no inputs, so the step can still be stored.
    write("bin/as", "#!/bin/bash\nhere=/proc/$$/cwd\n"
                    "[[ $* = *empty.s* ]] && HOLD= || echo $$ >>$here/started\n"
                    "exec 8<$here/gate\nflock -s -w ${HOLD:-0}000 8\nexec /usr/bin/as \"$@\"\n");
    write("started", "");
    must("chmod +x bin/as");
    environment.set("PATH", path("bin") + ':' + environment.get("PATH"));
    gate_ = lock_file(path("gate"));
  }
  void release() { gate_.reset(); }

  pid_t wait_for_assembler(std::size_t count) {
    EXPECT_TRUE(eventually([&] { return split(read("started")).size() >= count; }));
    return std::stoi(split(read("started")).at(count - 1));
  }

  // Compiles NAME.c to `object` in the background, with its assembler held.
  void start(const std::string& name, const std::string& object) {
    must("o=" + object + "; (env --default-signal=INT HOLD=1 nvcc-lite gcc -MD -c " + name +
         ".c -o $o & echo $! >$o.pid; wait $!; echo $? >$o.tmp; mv $o.tmp $o.status) &");
  }
  int status_of(const std::string& object) {
    EXPECT_TRUE(eventually([&] { return exists(object + ".status"); }));
    return std::stoi(read(object + ".status"));
  }

  bool eventually_reports(const std::string& field, int value) {
    return eventually([&] {
      const std::string text = replace_all(must("nvcc-lite status --json").out, " ", "");
      return contains(text, '"' + field + "\":" + std::to_string(value));
    });
  }

  void expect_right(const std::string& name, const std::string& object) {
    must("gcc -c " + name + ".c -o plain.o && cmp plain.o " + object);
  }

  void expect_one_line_and_a_right_object(const std::string& launcher, const std::string& cause) {
    const Ran result = must("rm -f a.o; " + launcher + " gcc -c a.c");
    EXPECT_THAT(result.err, MatchesRegex("nvcc-lite: [^\n]*; compiling without the cache\n"));
    EXPECT_THAT(result.err, HasSubstr(cause));
    expect_right("a", "a.o");
  }

  std::string socket_path() const {
    return std::string(trim(must("ls $NVCC_LITE_RUNTIME_DIR/nvcc-lite-*/*.sock").out));
  }

  static UniqueFd connect_to(const std::string& path) {
    UniqueFd fd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_un address{AF_UNIX, {}};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    const bool connected =
        connect(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    return connected ? std::move(fd) : UniqueFd();
  }

private:
  UniqueFd gate_;
};

TEST_F(Daemon, IsStartedOnceByManyShims) {
  const Ran result = must("for n in {1..32}; do echo \"int n = $n;\" >u$n.c; done\n"
                          "for n in {1..32}; do nvcc-lite gcc -c u$n.c & done; wait");
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(daemons().size(), 1U);
  EXPECT_EQ(counters().get(Outcome::miss), 32);
  must("for n in {1..32}; do gcc -c u$n.c -o plain.o && cmp plain.o u$n.o || exit; done");
}

TEST_F(Daemon, KeepsNoDescriptorOfTheBuildThatStartedIt) {
  write("Makefile", "all: a.o b.o\n%.o: %.c\n\t+nvcc-lite gcc -c $<\n");
  must("timeout 60 bash -o pipefail -c 'make -j2 2>&1 7>&1 200>&1 | cat'");
  EXPECT_EQ(daemons().size(), 1U);
  EXPECT_EQ(counters().get(Outcome::miss), 2);
}

TEST_F(Daemon, StartsFromAShimWithNoStandardDescriptors) {
  must("nvcc-lite gcc -c a.c <&- >&- 2>&-");
  expect_right("a", "a.o");
  EXPECT_EQ(counters().get(Outcome::miss), 1);
}

TEST_F(Daemon, ExitsWhenIdleButNotDuringACompile) {
  environment.set("NVCC_LITE_IDLE_TIMEOUT", "1");
  hold_assembler();
  start("a", "a.o");
  wait_for_assembler(1);
  std::this_thread::sleep_for(std::chrono::seconds(2));
  EXPECT_NE(socket_path(), "");
  release();
  EXPECT_EQ(status_of("a.o"), 0);
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
  EXPECT_EQ(scratch_folders(1), "");
  EXPECT_EQ(Counters::read(cache().counters()).get(Outcome::miss), 1);
  must("nvcc-lite gcc -MD -c a.c");
  EXPECT_EQ(last().outcome, Outcome::hit);
}

TEST_F(Daemon, ThatCannotBeUsedCostsOneLine) {
  write("file", "");
  expect_one_line_and_a_right_object("NVCC_LITE_DIR=$PWD/file/cache nvcc-lite", "file/cache");
  expect_one_line_and_a_right_object("NVCC_LITE_RUNTIME_DIR=$PWD/file nvcc-lite", "/file");
  expect_one_line_and_a_right_object("NVCC_LITE_RUNTIME_DIR=$PWD/$(printf %0120d 0) nvcc-lite",
                                     "too long");
  must("mkdir -p open/nvcc-lite-$UID && chmod 777 open/*");
  expect_one_line_and_a_right_object("NVCC_LITE_RUNTIME_DIR=$PWD/open nvcc-lite", "not a private");

  must("mkdir -p broken/{bin,libexec/nvcc-lite} && cp $(which nvcc-lite) broken/bin");
  expect_one_line_and_a_right_object("broken/bin/nvcc-lite", "nvcc-lited");
  must("cp /bin/false broken/libexec/nvcc-lite/nvcc-lited");
  expect_one_line_and_a_right_object("broken/bin/nvcc-lite", "");

  expect_one_line_and_a_right_object("NVCC_LITE_TEMP_DIR=$PWD/file nvcc-lite", "/file");
}

TEST_F(Daemon, OfAnotherVersionIsNamedAndDoesNotStay) {
  expect_one_line_and_a_right_object(OTHER_VERSION_SHIM, "different versions");
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

TEST_F(Daemon, RefusesABadMessageAndServesOn) {
  must("nvcc-lite gcc -c a.c");
  const std::vector<pid_t> before = daemons();
  using namespace std::string_view_literals;
  for (const auto& [message, cause] :
       {std::pair("NVL1\x04\0\0\0\x03old"sv, "different versions"),
        std::pair("NVL1\x01\0\0\x01"sv, "past the limit"), // One byte past, and no body follows.
        std::pair("GET / HTTP/1.1\r\n"sv, "not nvcc-lite")}) {
    const UniqueFd connection = connect_to(socket_path());
    write_all(connection.get(), message);
    const Reply reply = receive_reply(connection.get());
    EXPECT_EQ(reply.action, Reply::Action::run_compiler);
    EXPECT_THAT(reply.err, HasSubstr(cause));
  }
  const UniqueFd silent = connect_to(socket_path());
  must("nvcc-lite gcc -c a.c");
  EXPECT_EQ(last().outcome, Outcome::hit);
  EXPECT_EQ(daemons(), before);
}

TEST_F(Daemon, LeavesOptionsFilesPastTheirLimitsToTheCompiler) {
  write("loop", "@loop");
  write("nvcc-loop", "--options-file nvcc-loop");
  write("large", std::string((4 << 20) + 1, ' ') + "-O0");
  EXPECT_THAT(run("nvcc-lite gcc -c a.c @loop").err, HasSubstr("too many @-files"));
  must("nvcc-lite gcc -c a.c @large");
  expect_right("a", "a.o");
  EXPECT_NE(run("nvcc-lite nvcc -c k.cu --options-file nvcc-loop").status, 0);
  EXPECT_EQ(counters().get(Bypass::bad_arguments), 3);
}

TEST_F(Daemon, IsClosedToAnotherUser) {
  if (geteuid() != 0) {
    GTEST_SKIP() << "only root can act as another user";
  }
  enum Reached : std::uint8_t { no_connection = 10, no_reply, reply };
  must("nvcc-lite gcc -c a.c");
  const std::string socket = socket_path();
  const auto ask_as = [&](uid_t user) {
    const pid_t child = fork();
    if (child == 0) {
      const UniqueFd connection = setuid(user) == 0 ? connect_to(socket) : UniqueFd();
      try {
        send_request(connection.get(), {Command::status});
        receive_reply(connection.get());
        _exit(reply);
      } catch (const std::system_error&) {
        _exit(connection ? no_reply : no_connection);
      }
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
  };
  EXPECT_EQ(ask_as(0), reply);
  EXPECT_EQ(ask_as(65534), no_connection);
  must("chmod -R a+rwx $NVCC_LITE_RUNTIME_DIR/nvcc-lite-0");
  EXPECT_EQ(ask_as(65534), no_reply);
  EXPECT_THAT(read(cache().log()), HasSubstr("refused a connection from user 65534"));
}

TEST_F(Daemon, RunsIdenticalStepsInFlightOnce) {
  environment.set("NVCC_LITE_JOBS", "8");
  hold_assembler();
  const Words objects{"1.o", "2.o", "3.o", "4.o"};
  for (const std::string& object : objects) {
    start("a", object);
  }
  wait_for_assembler(1);
  EXPECT_TRUE(eventually_reports("requests", 4));
  release();
  for (const std::string& object : objects) {
    EXPECT_EQ(status_of(object), 0);
  }
  EXPECT_EQ(split(read("started")).size(), 1U) << join(last().causes, "\n");
  for (const std::string& object : objects) {
    expect_right("a", object);
  }
}

TEST_F(Daemon, HandsAStepOverWhenItsFirstCallerGoes) {
  environment.set("NVCC_LITE_JOBS", "8");
  hold_assembler();
  start("a", "1.o");
  wait_for_assembler(1);
  start("a", "2.o");
  EXPECT_TRUE(eventually_reports("requests", 2));
  must("kill -KILL $(cat 1.o.pid)");
  wait_for_assembler(2);
  release();
  EXPECT_EQ(status_of("2.o"), 0);
  expect_right("a", "2.o");
}

TEST_F(Daemon, DoesNotQueueAHitBehindCompiles) {
  environment.set("NVCC_LITE_JOBS", "1");
  hold_assembler();
  must("nvcc-lite gcc -c a.c && rm a.o");
  start("b", "b.o");
  wait_for_assembler(2);
  start("c", "c.o");
  EXPECT_TRUE(eventually_reports("waiting", 1));
  must("timeout 60 nvcc-lite gcc -c a.c");
  EXPECT_EQ(last().outcome, Outcome::hit);
  EXPECT_FALSE(exists("b.o") || exists("c.o"));
  expect_right("a", "a.o");
}

TEST_F(Daemon, EndsTheStepsOfAnInterruptedShim) {
  hold_assembler();
  start("a", "a.o");
  const pid_t assembler = wait_for_assembler(1);
  must("kill -INT $(cat a.o.pid)");
  EXPECT_EQ(status_of("a.o"), 128 + SIGINT);
  EXPECT_TRUE(eventually([&] { return processes().size() == 2; })); // The daemon and its janitor.
  EXPECT_TRUE(eventually([&] { return name_of_process(assembler).empty(); })); // Nor a zombie.
  EXPECT_TRUE(eventually([&] { return scratch_folders(2).empty(); }));
  EXPECT_FALSE(exists("a.o") || exists("a.d"));
}

TEST_F(Daemon, ThatIsKilledLeavesNothingAndItsCompileSucceeds) {
  hold_assembler();
  start("a", "a.o");
  const pid_t assembler = wait_for_assembler(1);
  const std::string folder = split(scratch_folders(1)).at(0);
  kill(daemons().at(0), SIGKILL);
  EXPECT_TRUE(eventually([&] { return name_of_process(assembler).empty() && !exists(folder); }));
  release();
  EXPECT_EQ(status_of("a.o"), 0);
  expect_right("a", "a.o");
}

TEST_F(Daemon, ThatIsSuspendedIsGivenUpAndReplaced) {
  must("nvcc-lite gcc -c b.c");
  kill(daemons().at(0), SIGSTOP);
  expect_one_line_and_a_right_object("timeout 60 nvcc-lite", "has not answered");
  EXPECT_EQ(must("nvcc-lite gcc -c b.c").err, "");
  EXPECT_EQ(last().outcome, Outcome::hit);
}

TEST_F(Daemon, ThatIsKilledLosesNoTokenOfMakes) {
  environment.set("NVCC_LITE_JOBS", "8");
  write("Makefile", "k.o:\n\t+nvcc-lite nvcc -c k.cu -arch=all-major\n");
  must("(make -j3 2>said; echo $? >tmp; mv tmp k.o.status) &");
  EXPECT_TRUE(eventually([&] { return processes_named("cc1plus").size() >= 3; }));
  kill(daemons().at(0), SIGKILL);
  EXPECT_EQ(status_of("k.o"), 0);
  EXPECT_EQ(read("said"), ""); // Make reports a token that was lost, or one too many.
}

TEST_F(Daemon, GivesEachCompileItsOwnCallersLimitsAndPriority) {
  write("bin/as", "#!/bin/bash\n[[ $* = *empty.s* ]] || echo $(ulimit -n) $(nice) $(umask) "
                  "$(nproc) >>seen\nexec /usr/bin/as \"$@\"\n");
  environment.set("PATH", path("bin") + ':' + environment.get("PATH"));
  must("chmod +x bin/as; umask 077; ulimit -Sn 300; taskset -c $(taskset -pc $$ | grep -oE "
       "'[0-9]+$') nvcc-lite gcc -c a.c");
  must("umask 002; ulimit -Sn 400; nvcc-lite gcc -c b.c; gcc -c b.c");
  EXPECT_TRUE(eventually_reports("jobs", static_cast<int>(usable_cores())))
      << "not the first caller's one core";
  must("nice -n 3 nvcc-lite gcc -c c.c; nice -n 3 gcc -c c.c");
  const Words seen = split(read("seen"), "\n");
  ASSERT_EQ(seen.size(), 5U);
  EXPECT_THAT(seen[0], MatchesRegex("300 [0-9-]+ 0077 1"));
  EXPECT_EQ(seen[1], seen[2]);
  EXPECT_EQ(seen[3], seen[4]);
  EXPECT_EQ(counters().get(Outcome::miss), 3) << "both daemons have written their counts";
  EXPECT_NE(must("find $NVCC_LITE_DIR/*/entries -type f -perm 664").out, "");
  must("nvcc-lite stop");
  EXPECT_EQ(daemons().size(), 0U);
}

TEST_F(Daemon, IsNotSharedWithACallerInAChroot) {
  if (run("unshare -m true").status != 0) {
    GTEST_SKIP() << "no file system can be mounted";
  }
  write("outer/v.h", "int outer;");
  write("inner/v.h", "int inner;");
  write("u.c", "#include <v.h>\n");
  write(
      "enter",
      R"(mount --rbind / root && mount --bind inner root$PWD/outer && nvcc-lite gcc -Iouter -c u.c &&
chroot root env -C $PWD sh -c 'nvcc-lite gcc -Iouter -c u.c; nvcc-lite stop'; nvcc-lite stop)");
  must("mkdir root && unshare -m --propagation private sh enter");
  EXPECT_THAT(must("nm u.o").out, HasSubstr("inner"));
}

TEST_F(Daemon, RunsOneStepAtATimeUnderMakeWithOneJob) {
  environment.set("NVCC_LITE_JOBS", "8");
  write("Makefile", "k.o:\n\tnvcc-lite nvcc -c k.cu\n");
  must("make -j1");
  EXPECT_EQ(most_at_once(journal()), 1);
}

TEST_F(Daemon, RetriesAKilledStepAlone) {
  environment.set("NVCC_LITE_JOBS", "8");
  hold_assembler();
  start("a", "a.o");
  const pid_t victim = wait_for_assembler(1);
  start("b", "b.o");
  wait_for_assembler(2);
  kill(victim, SIGKILL);
  EXPECT_TRUE(eventually_reports("waiting", 1));
  EXPECT_EQ(split(read("started")).size(), 2U);
  release();
  EXPECT_EQ(status_of("a.o") + status_of("b.o"), 0);
  EXPECT_EQ(counters().get(Event::memory_retry), 1);
  EXPECT_EQ(counters().get(Outcome::miss), 2);
  expect_right("a", "a.o");
}

TEST_F(Daemon, NeverStoresAKilledStep) {
  // It dies after writing a whole object of another source, and only under the daemon.
  must("gcc -c b.c");
  write("bin/as",
        "#!/bin/bash\n[[ $DIE && $* = */proc/self/*object.o* ]] || exec /usr/bin/as \"$@\"\n"
        "cp b.o /proc/self/fd/9/object.o; kill -KILL $$\n");
  must("chmod +x bin/as");
  environment.set("PATH", path("bin") + ':' + environment.get("PATH"));
  must("DIE=1 nvcc-lite gcc -c a.c");
  EXPECT_EQ(ran(last(), "host"), 2);
  EXPECT_EQ(last().bypass, Bypass::compile_failed);
  expect_right("a", "a.o");
  must("nvcc-lite gcc -c a.c");
  EXPECT_EQ(last().outcome, Outcome::miss);
  expect_right("a", "a.o");
}

TEST_F(Daemon, NeverTakesACubinThatAFullDiskCutShort) {
  if (run("unshare -m true").status != 0) {
    GTEST_SKIP() << "no file system can be mounted";
  }
  // ptxas ignores an error in its last write. This one fills the disk and then runs the real one.
  must("nvcc -cubin k.cu -o plain.cubin && "
       "real=$(nvcc --dryrun -c k.cu 2>&1 | sed -n 's/^#. _HERE_=//p')/..\n"
       "mkdir -p cuda/bin $NVCC_LITE_TEMP_DIR && cp $real/bin/nvcc cuda/bin\n"
       "ln -s $real/* cuda; ln -s $real/bin/* cuda/bin; mv cuda/bin/ptxas cuda");
  write("cuda/bin/ptxas", "#!/bin/bash\n"
                          "[[ $* = */proc/self/*unit.ptx* ]] && cat /dev/zero >$TMPDIR/fill 2>&-\n"
                          "exec " +
                              path("cuda/ptxas") + " \"$@\"\n");
  must("chmod +x cuda/bin/ptxas && unshare -m bash -ec 'mount -t tmpfs -o size=32m none "
       "$NVCC_LITE_TEMP_DIR; nvcc-lite cuda/bin/nvcc -cubin k.cu; nvcc-lite stop'");
  must("cmp k.cubin plain.cubin");
  EXPECT_THAT(last().detail, HasSubstr("No space left"));
}

TEST_F(Daemon, KeepsTheRecordAfterHalfAJournalLine) {
  must("nvcc-lite gcc -c a.c && nvcc-lite stop && truncate -s -9 " + cache().journal());
  must("nvcc-lite gcc -c b.c");
  ASSERT_EQ(journal().size(), 1U);
  EXPECT_EQ(last().source, path("b.c"));
}

TEST_F(Daemon, WithOneJobFinishesWhenTheHostCompilerIsNvccLite) {
  environment.set("NVCC_LITE_JOBS", "1");
  must("mkdir bin && ln -s $(which nvcc-lite) bin/g++ && ln -s $(which nvcc-lite) bin/gcc");
  must("PATH=$PWD/bin:$PATH timeout 120 nvcc-lite nvcc -c k.cu");
  EXPECT_THAT(must("nm -C k.o").out, HasSubstr("T k(int*)"));
  EXPECT_EQ(journal().size(), 1U);
  EXPECT_EQ(last().outcome, Outcome::miss);
}

TEST_F(Daemon, KeepsToMakesBudget) {
  environment.set("NVCC_LITE_JOBS", "8");
  write("Makefile", "k.o:\n\t+nvcc-lite nvcc -c k.cu -gencode arch=compute_80,code=sm_80 "
                    "-gencode arch=compute_90,code=sm_90\n");
  EXPECT_EQ(must("make -j2").err, ""); // Make reports a token that was lost.
  EXPECT_EQ(last().outcome, Outcome::miss);
  EXPECT_EQ(most_at_once(journal()), 2);
}

TEST_F(Daemon, QueuesStepsUnderAMemoryCapWhateverThreadsSays) {
  environment.set("NVCC_LITE_JOBS", "8");
  environment.set("NVCC_LITE_MAX_MEMORY", "10M");
  write("l.cu", "__global__ void l(int* p) { *p = 2; }\n");
  write("Makefile", "all: k.o l.o\n%.o: %.cu\n\t+nvcc-lite nvcc --threads 4 -c $< "
                    "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=sm_86\n");
  must("make -j8");
  EXPECT_EQ(counters().get(Outcome::miss), 2);
  EXPECT_EQ(most_at_once(journal()), 1);
}

} // namespace
} // namespace nvcc_lite::testing
