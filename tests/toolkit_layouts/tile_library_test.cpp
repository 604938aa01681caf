// The library that CUDA 13.3's cicc loads for tile code. The plan is a recorded one, and the
// toolkit's files are stand-ins, which are only hashed.
#include "compilers/nvcc/plan/plan_reader.h"
#include "compilers/nvcc/plan/toolkit.h"
#include "tests/engine/this_machine.h"
#include "tests/nvcc/recorded_plans.h"

namespace nvcc_lite::testing {
namespace {

class TileLibrary : public ::testing::Test {
protected:
  TileLibrary() {
    box.write(target + "nvvm/libdevice/libdevice.10.bc", "libdevice");
    box.must("mkdir -p cuda/bin && cd " + target + " && mkdir bin nvvm/bin && for tool in " +
             "nvvm/bin/cicc bin/cudafe++ bin/ptxas bin/fatbinary bin/tileiras; do " +
             "cp /bin/true $tool; done");
  }

  Digest identity_of_cicc(const std::string& flags, std::string_view library) {
    box.write(target + "nvvm/lib64/libtgenfe_cicc_shared.so", library);
    const std::string text =
        replace_all(recorded_plan("13.3", flags), "/cuda/bin/..", box.path("cuda/bin/.."));
    const Result<Plan> plan = read_plan(text, {"/work/keep", "u.cu", "out"});

    const Invocation call{{}, {box.path("cuda/bin/nvcc")}, box.work(), box.environment};
    ThisMachine machine(lasting);
    LocalExecutor executor = machine.executor_for(call);
    OneCall parts(lasting, executor, call);
    Prober::Answers answers(16);
    Prober prober(parts.use, parts.steps, parts.inputs, answers);
    const Result<Toolkit> toolkit = find_toolkit(prober, *plan);
    EXPECT_TRUE(toolkit) << toolkit.failure().detail;
    return toolkit ? toolkit->cicc.identity : Digest();
  }

  Lasting lasting;
  const Sandbox& box = lasting.box;
  const std::string target = "cuda/targets/x86_64-linux/";
};

TEST_F(TileLibrary, IsAPartOfCiccOnlyForTileCode) {
  const Digest first = identity_of_cicc("-c --enable-tile", "old");
  EXPECT_EQ(identity_of_cicc("-c --enable-tile", "old"), first);
  EXPECT_NE(identity_of_cicc("-c --enable-tile", "newer"), first);
  EXPECT_EQ(identity_of_cicc("-c -MD", "old"), identity_of_cicc("-c -MD", "newer"));
}

} // namespace
} // namespace nvcc_lite::testing
