// Keys, the two caches and task scopes, with no process.
#include "engine/schedule/task_scope.h"
#include "tests/engine/one_call.h"
#include "tests/engine/scripted_executor.h"

#include <filesystem>
#include <set>

namespace nvcc_lite::testing {
namespace {

Step sample() {
  return {{"cicc", "sm_80", true},
          {"/bin/tool", Digest::of("tool")},
          Locality::closed,
          {"-a"},
          {"A=1"},
          {{"in", {"tokens", Digest::of("text")}}},
          {"out"},
          {{{"/one/a.h", 1}, {"/one/b.h", 2}}, Digest::of("exact")}};
}

TEST(KeyOf, FollowsEveryDeclaredPartAndNothingElse) {
  const auto after = [](const std::function<void(Step&)>& change) {
    Step step = sample();
    change(step);
    return key_of(step).digest();
  };
  const std::set<Digest> keys{
      after([](Step&) {}),
      after([](Step& step) { step.tool.identity = Digest::of("other"); }),
      after([](Step& step) {
        step.arguments = {"-", "a"};
      }),
      after([](Step& step) { std::swap(step.arguments, step.variables); }),
      after([](Step& step) { step.variables = {"A=2"}; }),
      after([](Step& step) { step.inputs["in"].digest = Digest::of("edited"); }),
      after([](Step& step) { step.inputs["in"].view = "bytes"; }),
      after([](Step& step) { step.inputs["more"] = {}; }),
      after([](Step& step) { step.outputs.emplace_back("more"); })};
  EXPECT_EQ(keys.size(), 9U);
  EXPECT_EQ(key_of(sample()).digest(), after([](Step& step) {
              step.label = {"other"};
              step.tool.path = "/elsewhere/tool";
              step.arguments.emplace_back("-I/one", std::nullopt);
              step.layout = {};
            }));
}

class Caches : public ::testing::Test {
protected:
  Caches() {
    executor.script = [this](const Step&, const Pace&) -> Result<StepResult> {
      return StepResult{said, {{"out", outputs.new_blob("made")}}, {}, accesses};
    };
  }

  Result<StepResult> cached(const Step& step, const Words& discovered = {},
                            const Settings& settings = {}) {
    OneCall call(lasting, executor, {settings});
    call.inputs.begin();
    for (const std::string& name : discovered) {
      call.inputs.add_discovered(name, reading);
    }
    TRY_LET(result, call.steps.cached(step, {}));
    EXPECT_EQ(result.output("out").read(), "made");
    return std::move(result);
  }

  // Looks the unit up, and on a miss stores a result that looked at `names` below the checkout.
  bool hits(const std::string& checkout, const Words& names, bool withdraws = false) {
    OneCall call(lasting, executor);
    KeyedCommand command{Key("command"), {}, ""};
    command.roots.add_folder(box.path(checkout));
    ResultCache results(call.use, lasting.recent, command, {}, call.trace);
    if (const auto product = results.find()) {
      EXPECT_EQ(product->dependencies, Words{box.path(checkout + "/a.h")});
      if (withdraws) {
        results.withdraw(*product);
      }
      return true;
    }
    call.inputs.begin();
    for (const std::string& name : names) {
      call.inputs.add(absolute_in(box.path(checkout), name), reading);
    }
    EXPECT_TRUE(call.steps.cached(sample(), {}));
    auto inputs =
        capture_inputs(call.inputs.all(), call.inputs.started(), results.place(), lasting.files);
    results.store(std::move(*inputs),
                  {.bytes = "object",
                   .dependencies = {box.path(checkout + "/a.h")},
                   .parts = call.steps.used()},
                  Binding::portable);
    return false;
  }

  Lasting lasting;
  Sandbox& box = lasting.box;
  ScratchFolder outputs{[this] { return box.root() + "/tmp"; }};
  ScriptedExecutor executor;
  Diagnostics said;
  Accesses accesses;
};

TEST_F(Caches, AStepRunsOnceForEachNamespace) {
  EXPECT_FALSE(cached(sample())->reused);
  EXPECT_TRUE(cached(sample())->reused);
  Settings other;
  other.key_namespace = "other";
  EXPECT_FALSE(cached(sample(), {}, other)->reused);
  EXPECT_EQ(executor.runs, 2);
}

TEST_F(Caches, EqualStepsSideBySideRunOnce) {
  TaskScope tasks({});
  std::vector<std::shared_future<Result<StepResult>>> results(8);
  std::ranges::generate(results, [&] { return tasks.start([&] { return cached(sample()); }); });
  EXPECT_TRUE(std::ranges::all_of(
      results, [](const auto& result) { return static_cast<bool>(result.get()); }));
  EXPECT_EQ(executor.runs, 1);
}

TEST_F(Caches, AFailureIsNeverStored) {
  const auto works = std::exchange(executor.script, [](const Step&, const Pace&) {
    return Failure{Bypass::compile_failed, "killed"};
  });
  EXPECT_EQ(cached(sample()).failure().detail, "killed");
  executor.script = works;
  EXPECT_FALSE(cached(sample())->reused);
}

TEST_F(Caches, DiagnosticsServeWhileTheFilesThatTheyNameStayInPlace) {
  said.err = "/one/a.h(3): warning\n";
  EXPECT_TRUE(cached(sample()));
  Step moved = sample();
  moved.layout.files = {{"/two/a.h", 1}, {"/two/b.h", 9}};
  EXPECT_EQ(cached(moved)->diagnostics.err, "/two/a.h(3): warning\n");
  moved.layout.files[0].positions = 9;
  EXPECT_FALSE(cached(moved)->reused);
}

TEST_F(Caches, ALocalStepIsStoredOnlyIfItReadWhatWasDiscovered) {
  box.write("data", "1");
  Step step = sample();
  step.locality = Locality::local;
  accesses.add(Access::of("data", reading, box.work()));
  EXPECT_FALSE(cached(step)->storable);
  box.write("data", "22");
  EXPECT_FALSE(cached(step, {"data"})->storable) << "it read an older version";
  accesses = {};
  accesses.add(Access::of("data", reading, box.work()));
  EXPECT_FALSE(cached(step, {"data"})->reused);
  EXPECT_TRUE(cached(step, {"data"})->reused);
  accesses.unseen = "a static program";
  step.arguments.emplace_back("-b");
  EXPECT_EQ(cached(step).failure().reason, Bypass::hidden_input);
}

TEST_F(Caches, AResultFollowsWhatWasReadAndWhatWasAbsent) {
  const Words names{"a.h", "absent.h", "no/such/folder.h"};
  for (const char* name : {"one/a.h", "two/a.h"}) {
    box.write(name, "first");
  }
  EXPECT_FALSE(hits("one", names));
  EXPECT_TRUE(hits("one", names));
  EXPECT_TRUE(hits("two", names));
  box.write("one/no/such/other.h", "");
  EXPECT_TRUE(hits("one", names));
  for (const std::string& name : names) {
    box.write("one/" + name, "second");
    EXPECT_FALSE(hits("one", names)) << name;
    EXPECT_TRUE(hits("one", names)) << name;
  }
}

TEST_F(Caches, AWithdrawnResultTakesItsStepsAlong) {
  box.write("one/a.h", "");
  hits("one", {"a.h"});
  EXPECT_TRUE(hits("one", {"a.h"}, true));
  EXPECT_FALSE(hits("one", {"a.h"}));
  EXPECT_EQ(executor.runs, 2);
  EXPECT_EQ(lasting.counters.take().get(Event::damaged_entry), 0);
}

TEST_F(Caches, InputsThatWereSwappedAfterTheLookAreNotCaptured) {
  box.write("v1/a.h", "1");
  box.write("v2/a.h", "2");
  std::filesystem::create_symlink("v1", box.path("link"));
  OneCall call(lasting, executor);
  call.inputs.begin();
  call.inputs.add("link/a.h", reading);
  std::filesystem::remove(box.path("link"));
  std::filesystem::create_symlink("v2", box.path("link"));
  const Roots roots;
  EXPECT_EQ(capture_inputs(call.inputs.all(), call.inputs.started(),
                           {roots, call.call.folder, call.call.environment}, lasting.files)
                .failure()
                .detail,
            "link/a.h changed during the compile");
}

TEST(TaskScopes, EndTheirOwnTasksAndNoOthers) {
  const auto wait_for = [](const std::stop_token& stop) {
    return eventually([&] { return stop.stop_requested(); });
  };
  const std::stop_source caller;
  TaskScope outer(caller.get_token());
  const auto lasting = outer.start([&] { return wait_for(outer.stop()); });
  std::shared_future<bool> attempt;
  {
    TaskScope inner(outer.stop());
    attempt = inner.start([&, stop = inner.stop()] { return wait_for(stop); });
  }
  EXPECT_TRUE(attempt.get());
  EXPECT_FALSE(outer.stop().stop_requested());
  caller.request_stop();
  EXPECT_TRUE(lasting.get());
}

} // namespace
} // namespace nvcc_lite::testing
