// Which images a trimmed build keeps.
#include "tests/nvcc/comparison.h"

namespace nvcc_lite::testing {
namespace {

using Trimming = Comparison;

TEST_F(Trimming, KeepsWhatTheTargetsWouldLoad) {
  const std::string arguments = "-fatbin u.cu -gencode arch=compute_80,code=sm_80"
                                " -gencode arch=compute_80,code=sm_86"
                                " -gencode 'arch=compute_90,code=[sm_90,compute_90]'";
  const auto call = [&](const std::string& archs, Words kept) {
    return Call{arguments, "u.fatbin", "NVCC_LITE_ARCHS=" + archs, "u.d", "", std::move(kept)};
  };
  build_plain(call("", {}));
  compiles_like_plain(call("86", {"sm_86"}));
  EXPECT_EQ(ran(record, "cicc"), 1);
  EXPECT_EQ(record.trimmed, (Words{"sm_80", "sm_90"}));
  hits(call("8.6", {}));
  compiles_like_plain(call("oldest", {"sm_80"}));
  EXPECT_EQ(ran(record, "cicc"), 0);
  compiles_like_plain(call("120", {"compute_90"}));
  EXPECT_EQ(box.counters().get("trimmed_units"), 4);

  if (box.run("nvidia-smi -L").status != 0) {
    compiles_like_plain(call("auto", {}));
    EXPECT_EQ(ours.images.size(), 4U);
  }
}

TEST_F(Trimming, LeavesRelocatableCodeWhole) {
  const std::string arguments = "-fatbin -rdc=true u.cu -arch=compute_80 -code=sm_80,sm_86";
  compiles({arguments, "u.fatbin", "NVCC_LITE_ARCHS=86"});
  EXPECT_EQ(ours.image_names(), (Words{"sm_80", "sm_86"}));
  EXPECT_EQ(box.counters().get("trimmed_units"), 0);
  EXPECT_TRUE(box.journal().back().device_linked);
}

TEST_F(Trimming, DropsARetiredArchWithANotice) {
  Call call{"-fatbin u.cu -gencode arch=compute_30,code=sm_30" + one_arch, "u.fatbin"};
  bypasses(call, Bypass::compile_failed);
  EXPECT_NE(ours.ran.status, 0);

  build_plain({"-fatbin u.cu" + one_arch, "u.fatbin"});
  plain.ran.err = "nvcc-lite: dropped sm_30, which this toolkit has retired\n";
  call.variables = "NVCC_LITE_ARCHS=oldest";
  compiles_like_plain(call);
  hits(call);
  EXPECT_EQ(record.trimmed, Words{"sm_30"});

  call.arguments = "-fatbin u.cu -gencode arch=compute_990,code=sm_990" + one_arch;
  bypasses(call, Bypass::compile_failed);
}

} // namespace
} // namespace nvcc_lite::testing
