// The scheduler, make's job slots and the machine's limits, with no process.
#include "base/result.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/scheduler.h"

#include "common/util/files.h"
#include "tests/support/sandbox.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <random>
#include <thread>

namespace nvcc_lite::testing {
namespace {

class Scheduling : public ::testing::Test {
protected:
  // Returns once the step runs or waits. It holds its permit until `finish`.
  void submit(const std::string& name, Demand demand = {}) {
    demand.step = name;
    const std::size_t before = known();
    steps_[name] = std::jthread([this, demand](const std::stop_token& stop) {
      try {
        const Scheduler::Permit permit(scheduler, demand, stop);
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait(lock, stop, [] { return false; });
      } catch (const Cancelled&) {
        ++cancelled;
      }
    });
    ASSERT_TRUE(eventually([&] { return known() > before; }));
  }

  void finish(const std::string& name) { steps_.erase(name); }

  std::string running() {
    Words names;
    for (const auto& [demand, seconds] : scheduler.status().running) {
      names.push_back(demand.step);
    }
    std::ranges::sort(names);
    return join(names, " ");
  }

  std::atomic<std::uint64_t> free_bytes = 1000;
  std::atomic<int> cancelled = 0;
  Scheduler scheduler{[this] { return free_bytes.load(); }};

private:
  std::size_t known() {
    const Scheduler::Status status = scheduler.status();
    return status.waiting + status.running.size();
  }

  std::map<std::string, std::jthread> steps_;
};

TEST_F(Scheduling, KeepsToTheJobLimitAndFollowsItsChanges) {
  scheduler.set_limits({2});
  for (const char* name : {"a", "b", "c", "d"}) {
    submit(name);
  }
  EXPECT_EQ(running(), "a b");
  finish("a");
  EXPECT_EQ(running(), "b c");
  scheduler.set_limits({3});
  EXPECT_EQ(running(), "b c d");
}

TEST_F(Scheduling, StartsTheLongestChainFirst) {
  submit("first");
  submit("short", {1});
  submit("long", {9});
  submit("middle", {5});
  for (const auto& [ended, next] :
       {std::pair("first", "long"), std::pair("long", "middle"), std::pair("middle", "short")}) {
    finish(ended);
    EXPECT_EQ(running(), next);
  }
}

TEST_F(Scheduling, LetsNothingOvertakeAStepThatWaitsForMemory) {
  scheduler.set_limits({8, 100});
  submit("a", {0, 60});
  submit("large", {5, 60});
  submit("small", {1, 10});
  EXPECT_EQ(running(), "a");
  finish("a");
  EXPECT_EQ(running(), "large small");
  EXPECT_EQ(scheduler.status().reserved, 70U);
}

TEST_F(Scheduling, RunsAStepLargerThanTheBudgetByItself) {
  scheduler.set_limits({8, 100});
  submit("huge", {0, 5000});
  submit("small", {0, 1});
  EXPECT_EQ(running(), "huge");
}

TEST_F(Scheduling, MeasuresFreeMemoryOnlyWhileNothingRuns) {
  scheduler.set_limits({8});
  submit("a", {0, 500});
  free_bytes = 500;
  submit("b", {0, 400});
  submit("c", {0, 1});
  EXPECT_EQ(running(), "a b");
  for (const char* name : {"c", "a", "b"}) {
    finish(name);
  }
  EXPECT_TRUE(eventually([&] { return scheduler.status().budget == 450; }));
}

struct HeldBytes : SpareMemory {
  HeldBytes(std::uint64_t at_most, std::uint64_t at_least) : most(at_most), least(at_least) {}

  std::uint64_t bytes() override { return most; }
  std::uint64_t least_bytes() override { return least; }
  void shrink_to(std::uint64_t limit) override { most = std::min(most, limit); }

  std::uint64_t most;
  std::uint64_t least;
};

TEST(SpareMemory, CountsAsFreeAndGivesWayLastToFirst) {
  HeldBytes first(300, 100);
  HeldBytes second(400, 400);
  Scheduler scheduler([] { return 500; }, {&first, &second});
  EXPECT_EQ(scheduler.status().budget, 900U) << "of what is free, and what they surely hold";
  scheduler.trim_spare_memory();
  EXPECT_EQ(std::pair(first.most, second.most), std::pair(300UL, 150UL));
  const Scheduler::Permit large(scheduler, {.memory = 700}, {});
  EXPECT_EQ(std::pair(first.most, second.most), std::pair(200UL, 0UL));
  EXPECT_TRUE(scheduler.drop_spare_memory());
  EXPECT_FALSE(scheduler.drop_spare_memory());
}

TEST_F(Scheduling, GivesARetryTheMachineToItself) {
  scheduler.set_limits({8});
  submit("a");
  submit("retry", {.alone = true});
  submit("b");
  EXPECT_EQ(running(), "a");
  finish("a");
  EXPECT_EQ(running(), "retry");
  finish("retry");
  EXPECT_EQ(running(), "b");
}

TEST_F(Scheduling, RaisesGuessesAndNotRecordsAfterAKill) {
  scheduler.set_limits({8, 100});
  submit("a", {0, 10});
  scheduler.raise_guesses(70);
  submit("recorded", {0, 10});
  submit("guess1", {0, 10, true});
  submit("guess2", {0, 10, true});
  EXPECT_EQ(running(), "a guess1 recorded");
  for (const char* name : {"guess2", "guess1", "recorded", "a"}) {
    finish(name);
  }
  submit("later", {0, 10, true});
  EXPECT_EQ(scheduler.status().reserved, 10U);
}

TEST_F(Scheduling, ACancelledStepUnblocksThoseBehindIt) {
  scheduler.set_limits({8, 100});
  submit("a", {0, 60});
  submit("large", {5, 60});
  submit("small", {1, 10});
  finish("large");
  EXPECT_EQ(cancelled, 1);
  EXPECT_EQ(running(), "a small");
}

TEST_F(Scheduling, TakesATokenFromMakeForEachFurtherStepAndReturnsIt) {
  const Sandbox box;
  ASSERT_EQ(mkfifo(box.path("fifo").c_str(), 0600), 0);
  const UniqueFd make = open_file(box.path("fifo"), O_RDWR | O_NONBLOCK);
  JobSlots slots(MakeJobs::of(" -j3 --jobserver-auth=fifo:" + box.path("fifo"), "self"),
                 [](const std::string&) { return true; });
  scheduler.set_limits({8});
  write_all(make.get(), "x");
  for (const char* name : {"a", "b", "c"}) {
    submit(name, {.slots = &slots});
  }
  submit("other");
  EXPECT_EQ(running(), "a b other");
  write_all(make.get(), "y");
  EXPECT_TRUE(eventually([&] { return running() == "a b c other"; }));
  for (const char* name : {"a", "b", "c"}) {
    finish(name);
  }
  std::string tokens(8, '\0');
  tokens.resize(std::max<ssize_t>(::read(make.get(), tokens.data(), tokens.size()), 0));
  EXPECT_THAT(tokens, ::testing::AnyOf("xy", "yx"));
}

TEST(JobSlots, KeepToOneWhereTheJobserverIsClosedOrIsNoPipe) {
  for (const char* flags : {"--jobserver-auth=900,901", "--jobserver-fds=-2,-2",
                            "--jobserver-auth=fifo:/dev/null", "s -j1"}) {
    JobSlots slots(MakeJobs::of(flags, "self"), nullptr);
    EXPECT_TRUE(slots.try_take()) << flags;
    EXPECT_FALSE(slots.try_take()) << flags;
  }
  JobSlots unlimited(MakeJobs::of("-k -- X=a --jobserver-auth=900,901", "self"), nullptr);
  EXPECT_TRUE(unlimited.try_take() && unlimited.try_take());
}

TEST_F(Scheduling, NeverPassesALimitUnderRandomLoad) {
  scheduler.set_limits({3, 100});
  const auto client = [&](unsigned seed) {
    std::mt19937 random(seed);
    for (int round = 0; round < 300; ++round) {
      const Demand demand{static_cast<double>(random() % 5), random() % 130, false,
                          random() % 10 == 0};
      const Scheduler::Permit permit(scheduler, demand, {});
      std::this_thread::yield();
      const Scheduler::Status status = scheduler.status();
      EXPECT_LE(status.running.size(), demand.alone ? 1U : 3U);
      EXPECT_TRUE(status.reserved <= 100 || status.running.size() == 1);
    }
  };
  std::vector<std::jthread> clients(8);
  for (unsigned seed = 0; seed < clients.size(); ++seed) {
    clients[seed] = std::jthread(client, seed);
  }
  clients.clear();
  EXPECT_EQ(scheduler.status().reserved, 0U);
}

TEST(Machine, TakesTheTightestLimitOfAVersion2GroupAndItsAncestors) {
  const Sandbox box;
  box.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  EXPECT_EQ(free_memory(box.work()), 8000U * 1024);
  box.write("proc/self/cgroup", "0::/ci/job\n");
  box.write("sys/fs/cgroup/ci/job/memory.max", "max\n");
  box.write("sys/fs/cgroup/ci/memory.max", "5000\n");
  box.write("sys/fs/cgroup/ci/memory.stat", "anon 1000\nfile 3000\nshmem 500\n");
  box.write("sys/fs/cgroup/ci/job/cpu.max", "50000 100000\n");
  EXPECT_EQ(free_memory(box.work()), 3500U);
  EXPECT_EQ(usable_cores(box.work()), 1U);
}

TEST(Machine, WatchesAGroupThatTheKernelWouldKillWhole) {
  const Sandbox box;
  box.write("proc/self/cgroup", "0::/pod/job\n");
  box.write("sys/fs/cgroup/pod/memory.max", "1000\n");
  box.write("sys/fs/cgroup/pod/memory.stat", "anon 800\nfile 200\n");
  EXPECT_FALSE(GroupMemory(box.work()).dies_together());
  box.write("sys/fs/cgroup/pod/job/memory.oom.group", "1\n");
  const GroupMemory group(box.work());
  EXPECT_TRUE(group.dies_together());
  EXPECT_FALSE(group.nearly_full());
  box.write("sys/fs/cgroup/pod/memory.stat", "anon 950\n");
  EXPECT_TRUE(group.nearly_full());
}

TEST_F(Scheduling, KnowsWhichStepHasToYieldFirst) {
  scheduler.set_limits({2});
  const Scheduler::Permit older(scheduler, {}, {});
  EXPECT_FALSE(older.is_newest_of_several());
  const Scheduler::Permit newer(scheduler, {}, {});
  EXPECT_TRUE(newer.is_newest_of_several() && !older.is_newest_of_several());
}

TEST_F(Scheduling, AnIdleCoreIsBookedOnce) {
  const auto has_idle_core = [&] { return Scheduler::Booking(scheduler).has_core(); };
  scheduler.set_limits({2});
  const Scheduler::Booking first(scheduler);
  EXPECT_TRUE(first.has_core());
  {
    const Scheduler::Booking second(scheduler);
    EXPECT_TRUE(second.has_core());
    EXPECT_FALSE(has_idle_core()) << "though neither step has queued yet";
  }
  const Scheduler::Permit booked(scheduler, {}, {});
  EXPECT_TRUE(has_idle_core());
  const Scheduler::Permit unbooked(scheduler, {}, {});
  EXPECT_FALSE(has_idle_core());
}

TEST(Machine, ReadsAVersion1GroupThatAContainerShowsAsTheRoot) {
  const Sandbox box;
  box.write("proc/self/cgroup", "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n");
  box.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  box.write("sys/fs/cgroup/memory/memory.stat", "total_cache 3000\ntotal_rss 1000\n");
  box.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  box.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(free_memory(box.work()), 4000U);
  EXPECT_EQ(usable_cores(box.work()), 1U);
}

} // namespace
} // namespace nvcc_lite::testing
