// Builds a real unit, and runs each closed step once more: watched, in an empty folder, and with
// no variables but its own.
#include "common/util/programs.h"
#include "compilers/compile.h"
#include "compilers/shared/forwarder.h"
#include "tests/engine/this_machine.h"

#include <set>

namespace nvcc_lite::testing {
namespace {

class Auditor : public Executor {
public:
  Auditor(Lasting& lasting, Invocation call)
      : machine_(lasting),
        call_(std::move(call)), bare_{.folder = machine_.scratch().new_folder()} {}

  Result<StepResult> run(const Step& step, const Pace& pace) override {
    TRY_LET(result, machine_.executor_for(call_).run(step, pace));
    if (step.locality == Locality::closed) {
      audit(step, result);
    }
    return std::move(result);
  }

  std::set<std::string> closed_kinds;

private:
  void audit(Step step, const StepResult& first) {
    SCOPED_TRACE(step.label.text());
    step.locality = Locality::local;
    const Result<StepResult> again = machine_.executor_for(bare_).run(step, {});
    ASSERT_TRUE(again);
    for (const auto& [path, access] : again->accesses.looked) {
      EXPECT_TRUE(!access.looks.contents || access.found_nothing() || access.looks.loaded ||
                  path == step.tool.path || path.ends_with("/libdevice.10.bc") ||
                  starts_with_any(path, {"/proc/", "/sys/", "/dev/", machine_.scratch().path()}))
          << path;
    }
    // The IR holds the folder in which the front end ran.
    for (const std::string& name : has(text_of(step.arguments), "-lto") ? Words() : step.outputs) {
      EXPECT_TRUE(again->output(name).read() == first.output(name).read()) << name;
    }
    const std::lock_guard lock(mutex_);
    closed_kinds.insert(step.label.name);
  }

  ThisMachine machine_;
  Invocation call_;
  Invocation bare_;
  std::mutex mutex_;
};

TEST(ClosedSteps, NeedOnlyWhatTheyDeclare) {
  Lasting lasting;
  const Sandbox& box = lasting.box;
  box.write("u.h", "inline int unused() { return 1; }\n");
  box.write("u.cu", "#include \"u.h\"\n__global__ void k(float* p) { *p = sinf(*p); }\n");
  Invocation call{
      {},
      split("nvcc -c u.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90"),
      box.work(),
      box.environment};
  const std::string nvcc = find_program("nvcc", box.environment.get("PATH"), "/").value();
  call.arguments[0] = forwarded_to(nvcc, box.environment).value_or(nvcc);
  call.settings.archs = ArchChoice::parse("80");
  Auditor auditor(lasting, call);
  OneCall parts(lasting, auditor, call);
  CompilerMemory memory(lasting.files);
  const Reply reply =
      compile(parts.use, parts.steps, parts.inputs, parts.trace, parts.history, memory);
  EXPECT_EQ(reply.files.size(), 1U) << parts.trace.record().detail;
  EXPECT_THAT(auditor.closed_kinds,
              ::testing::IsSupersetOf({"cicc", "cudafe++", "fatbinary", "ptxas", "stub"}));
}

} // namespace
} // namespace nvcc_lite::testing
