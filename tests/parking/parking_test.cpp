// Parked front ends, with the real nvcc.
#include "common/util/files.h"
#include "tests/parking/units.h"

#include <csignal>
#include <random>
#include <thread>

namespace nvcc_lite::testing {
namespace {

const std::string both = "cicc cudafe++";

class Parking : public SharedHeader {
protected:
  void park() {
    compile("a");
    compile("b");
  }
};

TEST_F(Parking, TheThirdUnitResumesAndAllLinkTogether) {
  EXPECT_EQ(resumed(compile("a")), "");
  EXPECT_EQ(resumed(compare("b")), "") << "it parks";
  const CompileRecord third = compare("c");
  EXPECT_EQ(resumed(third), both);
  EXPECT_EQ(ran(third, "cudafe++"), 1);
  EXPECT_GT(box.counters().get("resumed_steps"), 0);
  box.write("main.cpp", "int main() {}\n");
  box.must("nvcc a.o ours.o main.cpp -o program");
}

TEST_F(Parking, AResumedStepIsFoundUnderTheSameKeyAsAFreshOne) {
  park();
  ASSERT_EQ(resumed(compile("c")), both);
  box.must("mv c.o resumed.o && nvcc-lite stop && echo '// A comment.' >>c.cu");
  EXPECT_EQ(compile("c").outcome, Outcome::steps_hit);
  box.must("nvcc-lite stop && nvcc-lite clear");
  EXPECT_EQ(resumed(compile("c")), "");
  EXPECT_TRUE(box.read("c.o") == box.read("resumed.o"));
}

TEST_F(Parking, EachUnitHasTheHeadersWarningsAndItsOwn) {
  box.edit("common.h", "inline int last",
           "inline int lax() { char c = 'ab'; return c; }\n"
           "template <class T> int late(T) { return 1 << 40; }\ninline int last");
  park();
  write_unit("c", "static int only_warned_of_in_a_source = 1;\nint use() { return late(1); }\n");
  EXPECT_EQ(resumed(compare("c")), both);
  EXPECT_THAT(box.read("ours/diagnostics"),
              ::testing::AllOf(HasSubstr("common.h(3)"), HasSubstr("c.cu(4)")));

  write_unit("d", "int broken() { return undeclared; }\n");
  EXPECT_EQ(resumed(compare("d")), "cudafe++");
  EXPECT_THAT(box.read("ours/diagnostics"), HasSubstr("compilation of \"d.cu\""));
}

TEST_F(Parking, AHeaderThatNeedsTheModuleIdGetsEachUnitsOwn) {
  box.edit("common.h", "inline int last",
           "namespace { __global__ void in_header(int* p) { *p = 1; } }\n"
           "static inline void local() { struct Local { int i; }; auto f = [] {}; f(); }\n"
           "inline int last");
  park();
  EXPECT_EQ(resumed(compare("c")), both);
}

TEST_F(Parking, WorksUnderLineAndDebugInformation) {
  for (const char* more : {" -lineinfo", " -g"}) {
    flags = std::string("-std=c++14 -arch=sm_80") + more;
    box.must("echo 'int more_to_compile();' >>common.h");
    park();
    box.must("NVCC_LITE_VERIFY=1 nvcc-lite nvcc " + flags + " -c c.cu");
    const CompileRecord record = box.last();
    EXPECT_EQ(resumed(record), both) << more;
    EXPECT_TRUE(record.verified && !record.bypass) << more << record.detail;
  }
}

TEST_F(Parking, AUnitThatReadsItsOwnNameResumesOnlyFromItself) {
  park();
  const std::string reads_name = "__device__ const char* name() { return __builtin_FILE(); }\n"
                                 "__global__ void tell(const char** p) { *p = name(); }\n";
  write_unit(
      "c",
      "#ifdef __CUDA_ARCH__\n#define NAME __builtin_FILE()\n#else\n#define NAME nullptr\n#endif\n"
      "__global__ void tell(const char** p) { *p = NAME; }\n");
  box.must("NVCC_LITE_VERIFY=1 nvcc-lite nvcc " + flags + " -c c.cu");
  EXPECT_TRUE(box.last().verified && !box.last().bypass) << box.last().detail;
  for (const char* edit : {"int first;\n", "int second;\n", "int third;\n"}) {
    write_unit("d", reads_name + edit);
    compile("d");
  }
  EXPECT_EQ(resumed(box.last()), both);
  EXPECT_FALSE(contains(box.read("c.o") + box.read("d.o"), "nvcc-lite-unit"));
}

TEST_F(Parking, TheNameComesBackInTheModuleIdButNotInTheUsersStrings) {
  park();
  write_unit("c", "namespace { __global__ void k() {} }\nvoid start() { k<<<1, 1>>>(); }\n"
                  "const char* text = \"nvcc-lite-\" \"unit.cu\";\n");
  box.must("NVCC_LITE_VERIFY=1 nvcc-lite nvcc " + flags + " -c c.cu");
  EXPECT_EQ(resumed(box.last()), both);
  EXPECT_TRUE(box.last().verified && !box.last().bypass) << box.last().detail;
  EXPECT_THAT(box.must("nm c.o").out, HasSubstr("_4_c_cu_"));
}

TEST_F(Parking, AUnitThatNeedsAnIdOfItsOwnRunsEachStepOnce) {
  park();
  box.write("c.cu", "namespace { inline int v = 1; }\nstatic int* p = &v;\n"
                    "static __global__ void k() {}\nstatic int started = (k<<<1, 1>>>(), *p);\n");
  box.must("NVCC_LITE_VERIFY=1 nvcc-lite nvcc -std=c++17 -arch=sm_80 -w -c c.cu");
  const CompileRecord record = box.last();
  EXPECT_TRUE(record.verified && !record.bypass) << record.detail;
  EXPECT_THAT(box.must("nvcc-lite explain c.cu").out, HasSubstr("module id of its own"));
  for (const char* name : {"cudafe++", "cicc", "host"}) {
    EXPECT_EQ(std::ranges::count_if(record.steps,
                                    [&](const StepRecord& step) {
                                      return step.name == name && step.source == StepSource::ran;
                                    }),
              1)
        << name;
  }
}

TEST_F(Parking, ColoursReachATerminal) {
  write_unit("c", "int lax() { int unused; return 0; }\n__global__ void k() { int unused; }\n");
  const auto on_terminal = [&](const std::string& command) {
    return box.must("TERM=xterm script -qec " + testing::quoted(command) + " transcript").out;
  };
  on_terminal("nvcc-lite nvcc " + flags + " -c a.cu && nvcc-lite nvcc " + flags + " -c b.cu");
  EXPECT_EQ(on_terminal("nvcc-lite nvcc " + flags + " -c c.cu"),
            on_terminal("nvcc " + flags + " -c c.cu"));
  EXPECT_EQ(resumed(box.last()), both);
  EXPECT_THAT(box.read("transcript"), HasSubstr("\x1b["));
}

TEST_F(Parking, AFreshDaemonParksAtTheFirstUnitAfterAHeaderHasChanged) {
  park();
  box.must("nvcc-lite stop");
  box.edit("common.h", "x * 2", "x * 3");
  EXPECT_EQ(resumed(compile("a")), "");
  EXPECT_EQ(resumed(compare("b")), both);
}

TEST_F(Parking, TheCopiesForAChangedHeaderTakeThePlaceOfTheOldOnes) {
  park();
  const std::vector<pid_t> old = front_ends();
  write_unit("b", "int edited;\n");
  compile("b");
  EXPECT_EQ(front_ends(), old);

  box.edit("common.h", "x * 2", "x * 3");
  compile("a");
  ASSERT_EQ(status().value("parked", 0U), old.size());
  EXPECT_NE(front_ends(), old);
  EXPECT_EQ(resumed(compile("b")), both);
}

TEST_F(Parking, UnitsThatStartAtOnceWaitForOneToPark) {
  box.must("for unit in a b c d e f; do nvcc-lite nvcc " + flags + " -c $unit.cu & done; wait");
  const std::vector<CompileRecord> records = box.journal();
  ASSERT_EQ(records.size(), 6U);
  EXPECT_EQ(std::ranges::count_if(
                records, [](const auto& record) { return contains(resumed(record), "cudafe++"); }),
            4);
}

TEST_F(Parking, OneThatIsKilledOrStuckCostsOnlyTime) {
  park();
  for (const auto& [signal, unit] : {std::pair(SIGSTOP, "c"), {SIGKILL, "e"}}) {
    const std::vector<pid_t> parked = front_ends();
    ASSERT_FALSE(parked.empty());
    for (const pid_t pid : parked) {
      kill(pid, signal);
    }
    const CompileRecord record = compare(unit);
    EXPECT_EQ(resumed(record), "");
    EXPECT_EQ(record.outcome, Outcome::miss);
    compile(signal == SIGSTOP ? "d" : "f");
  }
}

TEST_F(Parking, TheyGiveWayToStepsAndEndWithTheDaemon) {
  park();
  const std::vector<pid_t> parked = front_ends();
  EXPECT_GT(status().value("parked_bytes", 0), 50'000'000);
  box.must("NVCC_LITE_MAX_MEMORY=20M nvcc-lite nvcc " + flags + " -c c.cu");
  EXPECT_EQ(status().value("parked", -1), 0);

  compile("d");
  const std::vector<pid_t> again = front_ends();
  ASSERT_FALSE(again.empty());
  kill(status().value("pid", 0), SIGKILL);
  for (const pid_t pid : again) {
    EXPECT_TRUE(eventually([&] {
      return box.run("grep -q '^State:.[RSD]' /proc/" + std::to_string(pid) + "/status").status !=
             0;
    }));
  }
}

TEST_F(Parking, TheSettingTurnsItOff) {
  box.environment.set("NVCC_LITE_SHORTCUTS_OFF", "parking");
  park();
  EXPECT_EQ(resumed(compile("c")), "");
  EXPECT_TRUE(front_ends().empty());
}

// NVCC_LITE_SOAK_ROUNDS makes it longer.
TEST_F(Parking, ASoakThatKillsThemUnderAMemoryCapGivesTheSameObjects) {
  const unsigned rounds =
      parse_number<unsigned>(Environment::current().get("NVCC_LITE_SOAK_ROUNDS")).value_or(2);
  const std::string build =
      "for unit in a b c d; do timeout 300 nvcc-lite nvcc " + flags + " -c $unit.cu & done; wait";
  const auto objects = [&] { return box.must("cat a.o b.o c.o d.o | cksum && rm ?.o").out; };
  box.must(build);
  const std::string expected = objects();
  const auto daemon = status().value("pid", 0);
  box.environment.set("NVCC_LITE_RECACHE", "true");
  box.environment.set("NVCC_LITE_ALWAYS_PARK", "true");
  box.environment.set("NVCC_LITE_MAX_MEMORY", "900M");

  std::atomic<unsigned> kills = 0;
  std::jthread killer([&](const std::stop_token& stop) {
    std::mt19937 random(1);
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100 + random() % 500));
      // One that sleeps is parked. It may be about to fork.
      const Words asleep =
          split(box.run("pgrep -x -r S -P " + std::to_string(daemon) + " 'cicc|cudafe..'").out);
      if (!asleep.empty() && kill(std::stoi(asleep[random() % asleep.size()]), SIGKILL) == 0) {
        ++kills;
      }
    }
  });
  for (unsigned round = 0; round < rounds; ++round) {
    box.must(build);
    ASSERT_EQ(objects(), expected) << round;
  }
  EXPECT_GT(kills, 0U);
  EXPECT_GT(box.counters().get("resumed_steps"), 0);
  RecordProperty("kills", static_cast<int>(kills));
}

} // namespace
} // namespace nvcc_lite::testing
