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

// No machine has both these GPUs and a broken one, so a library stands in for NVML.
TEST_F(Trimming, FollowsTheGpusThatTheCallerHasNow) {
  box.write("nvml.c", R"(#include <stdio.h>
int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned* count) { *count = 2; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** device) { *device = 0; return index == 0; }
int nvmlDeviceGetCudaComputeCapability(void* device, int* major, int* minor) {
  return fscanf(fopen("gpu", "r"), "%d.%d", major, minor) != 2;
})");
  box.must("mkdir lib && gcc -shared -fPIC nvml.c -o lib/libnvidia-ml.so.1 && nvcc-lite doctor; "
           "echo 8.0 >gpu");
  const auto archs = [&] {
    launch("-fatbin u.cu" + two_archs, "NVCC_LITE_ARCHS=auto LD_LIBRARY_PATH=$PWD/lib");
    return record.archs;
  };
  EXPECT_EQ(archs(), Words{"sm_80"});
  box.write("gpu", "9.0");
  EXPECT_TRUE(eventually([&] { return archs() == Words{"sm_90"}; }));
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
