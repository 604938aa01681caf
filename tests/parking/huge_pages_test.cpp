// Huge pages in real tools, and the process that keeps them between steps.
#include "engine/exec/page_reserve.h"
#include "engine/schedule/machine.h"
#include "process/huge_pages.h"
#include "process/page_keeper.h"
#include "process/parked_process.h"
#include "process/process.h"
#include "tests/parking/units.h"

#include <csignal>

namespace nvcc_lite::testing {
namespace {

constexpr std::uint64_t mib = 1 << 20;

class Keeping : public ::testing::Test {
protected:
  std::uint64_t kept(std::vector<std::uint64_t> steps) {
    for (std::uint64_t& bytes : steps) {
      bytes *= mib;
    }
    return amount.update(steps, now) / mib;
  }

  KeptAmount amount;
  KeptAmount::Clock::time_point now = KeptAmount::Clock::now();
};

TEST_F(Keeping, HoldsWhatAStepLeftAndGivesWayAheadOfTheNext) {
  EXPECT_EQ(kept({200}), 0U);
  EXPECT_EQ(kept({}), 200U);
  EXPECT_EQ(kept({50}), 150 - KeptAmount::headroom / mib);
  EXPECT_EQ(kept({195}), 0U);
}

TEST_F(Keeping, HoldsNoMoreThanOneStepAfterAParallelBuild) {
  EXPECT_EQ(kept({300, 200, 200, 200}), 0U);
  EXPECT_EQ(kept({}), 300U);
}

TEST_F(Keeping, ForgetsALargeStepWhileOnlySmallOnesFollow) {
  kept({2000});
  now += KeptAmount::memory / 2;
  kept({30});
  EXPECT_EQ(kept({}), 2000U);
  now += KeptAmount::memory / 2;
  kept({30});
  EXPECT_EQ(kept({}), 30U);
}

TEST(Machine, TellsWhetherHugePagesCanBeHadAndWhetherFreeOnesGo) {
  const Sandbox box;
  EXPECT_FALSE(has_huge_pages(box.work()));
  const std::string folder = "sys/kernel/mm/transparent_hugepage/";
  box.write(folder + "hpage_pmd_size", "2097152\n");
  box.write(folder + "enabled", "always madvise [never]\n");
  EXPECT_FALSE(has_huge_pages(box.work()));
  box.write(folder + "enabled", "always [madvise] never\n");
  EXPECT_TRUE(has_huge_pages(box.work()));
  box.write("proc/self/status", "Name:\tx\nTHP_enabled:\t0\n");
  EXPECT_FALSE(has_huge_pages(box.work()));
  box.write("proc/self/status", "Name:\tx\nTHP_enabled:\t1\n");
  box.write(folder + "hpage_pmd_size", "536870912\n");
  EXPECT_FALSE(has_huge_pages(box.work()));

  EXPECT_TRUE(may_report_free_pages(box.work()));
  for (const auto& [order, reports] :
       {std::pair("9\n", true), {"0\n", true}, {"11\n", false}, {"-1\n", false}}) {
    box.write("sys/module/page_reporting/parameters/page_reporting_order", order);
    EXPECT_EQ(may_report_free_pages(box.work()), reports) << order;
  }
}

class HugePages : public SharedHeader {
protected:
  void SetUp() override {
    if (!has_huge_pages()) {
      GTEST_SKIP() << "this system gives no transparent huge pages";
    }
  }

  // Runs a step that holds 64 MiB until the keeper must have seen it.
  void run_step(PageReserve& reserve) {
    box.write("step.c", "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
                        "int main() { memset(malloc(64 << 20), 1, 64 << 20); sleep(1); }\n");
    box.must("gcc -fno-builtin step.c -o step");
    const Supervision how{.on_start = [&](pid_t pid) { reserve.lend_to(pid, DAEMON_PROGRAM); }};
    EXPECT_TRUE(run_process({box.path("step")}, how, {}).succeeded());
  }

  pid_t keeper() const {
    const std::string found =
        box.run("pgrep -x -P " + std::to_string(getpid()) + " nvcc-lite-pages").out;
    return parse_number<pid_t>(trim(found)).value_or(0);
  }
};

// It fills heaps of three kinds, and changes them at each byte of its text. It can run on a stack
// that lies in one of them.
constexpr const char* heap_checker = R"(#define _GNU_SOURCE
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
enum { words = 2 << 20 };
static unsigned long* heaps[3];
static unsigned long* map(size_t size) {
  return mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
static void work(void) {
  FILE* text = fopen("/proc/self/fd/9/text", "r");
  unsigned long sum = 0;
  for (int c; (c = getc(text)) != EOF;)
    for (int h = 0; h < 3; ++h)
      for (size_t i = c; i < words; i += 997) heaps[h][i] = heaps[h][i] * 31 + c;
  heaps[1] = realloc(heaps[1], words * 24);
  for (int h = 0; h < 3; ++h)
    for (size_t i = 0; i < words; ++i) sum = sum * 3 + heaps[h][i];
  free(heaps[2]);
  malloc_trim(0);
  printf("%lu\n", sum + ((char*)calloc(words, 16))[words]);
}
int main(int count, char** arguments) {
  heaps[0] = map(words * 8 + 12288);
  heaps[1] = malloc(words * 8);
  mallopt(M_MMAP_MAX, 0);
  heaps[2] = malloc(words * 8);
  for (int h = 0; h < 3; ++h)
    for (size_t i = 0; i < words; ++i) heaps[h][i] = i + h;
  if (count == 1) return work(), 0;
  ucontext_t back, inside;
  getcontext(&inside);
  unsigned long* stack = map(words * 8);
  for (size_t i = 0; i < words; ++i) stack[i] = i;
  inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = words * 4 - 65536};
  inside.uc_link = &back;
  makecontext(&inside, work, 0);
  swapcontext(&back, &inside);
}
)";

TEST_F(HugePages, ARunThatCopiesItsHeapComputesWhatAPlainOneDoes) {
  box.write("checker.c", heap_checker);
  box.must("gcc -O1 checker.c -o checker");
  for (const Words& arguments : {Words(), Words{"on-own-stack"}}) {
    const Launch plain{box.path("checker"), arguments, {}, box.work(), box.work()};
    Launch parkable = plain;
    parkable.environment.set(huge_pages::variable, huge_pages::tunable);
    ParkableRun::prepare(parkable, "text");
    const auto expect_the_same = [&](const std::string& text, const Supervision& how) {
      box.write("text", text);
      const ProcessResult ours = run_process(parkable, how, {});
      ASSERT_TRUE(ours.succeeded());
      EXPECT_EQ(ours.diagnostics.out, run_process(plain, {}, {}).diagnostics.out) << text;
    };

    std::unique_ptr<ParkedProcess> parked;
    {
      ParkableRun first({.stops = {{{.offset = 5}}}, .stop_count = 1},
                        [&](const park::Report&, auto copy) { parked = std::move(copy); });
      expect_the_same("start and one end", {.start = std::bind_front(&ParkableRun::start, &first)});
    }
    ASSERT_TRUE(parked);
    for (const char* text : {"start, then another", "start of a third"}) {
      ParkableRun next({}, nullptr);
      expect_the_same(text, {.start = [&](const Launch& what, const Channels& channels) {
                        return next.resume(*parked, what, channels).value();
                      }});
    }
  }
}

TEST_F(HugePages, AFrontEndAsksForThemAndTheObjectIsTheSameWithout) {
  const auto parked_cicc_has_asked = [&] {
    return std::ranges::any_of(front_ends(), [&](pid_t pid) {
      return box.run("cd /proc/" + std::to_string(pid) +
                     " && grep -qx cicc comm && grep -q '^VmFlags:.* hg' smaps")
                 .status == 0;
    });
  };
  const auto build = [&] {
    compile("a");
    compile("b");
    EXPECT_EQ(resumed(compile("c")), "cicc cudafe++");
    return box.read("c.o");
  };
  const std::string with_them = build();
  EXPECT_TRUE(parked_cicc_has_asked());

  box.must("nvcc-lite stop && nvcc-lite clear");
  box.environment.set("NVCC_LITE_SHORTCUTS_OFF", "huge_pages");
  EXPECT_TRUE(build() == with_them);
  EXPECT_FALSE(parked_cicc_has_asked());
}

TEST_F(HugePages, TheFirstEditOfALongUnitResumesOnlyWithThem) {
  box.must("for i in $(seq 5000); do printf 'extern int v%01000d;\\n' $i; done >>common.h");
  const auto first_edit = [&](const std::string& name) {
    compile(name);
    write_unit(name, "int edited;\n");
    return resumed(compare(name));
  };
  EXPECT_EQ(first_edit("a"), "cicc cudafe++");

  box.must("nvcc-lite stop");
  box.environment.set("NVCC_LITE_SHORTCUTS_OFF", "huge_pages");
  EXPECT_EQ(first_edit("b"), "");
}

TEST_F(HugePages, TheKeeperHoldsWhatAStepLeftWithinItsLimit) {
  PageReserve reserve(true);
  reserve.shrink_to(1000 * mib);
  run_step(reserve);
  ASSERT_TRUE(eventually([&] { return reserve.bytes() >= 60 * mib; }));
  reserve.shrink_to(20 * mib);
  EXPECT_TRUE(eventually([&] { return reserve.bytes() < 40 * mib; }));
  reserve.shrink_to(0);
  EXPECT_EQ(reserve.bytes(), 0U);
  EXPECT_EQ(keeper(), 0);
}

TEST_F(HugePages, AKeeperThatIsStuckOrKilledHoldsUpNoStep) {
  PageReserve reserve(true);
  reserve.shrink_to(1000 * mib);
  run_step(reserve);
  const pid_t pid = keeper();
  ASSERT_NE(pid, 0);
  kill(pid, SIGSTOP);
  run_step(reserve);
  kill(pid, SIGKILL);
  run_step(reserve);
  EXPECT_EQ(keeper(), 0);
}

} // namespace
} // namespace nvcc_lite::testing
