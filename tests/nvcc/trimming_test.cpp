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

// Each of the two units uses the other's functions and variables, of which one exists for sm_80
// alone.
class RelocatableTrimming : public Comparison {
protected:
  void SetUp() override {
    Comparison::SetUp();
    box.write("parts.cu", R"(#include <cstdio>
__device__ int outer(int);
extern __device__ int theirs;
__device__ int ours = 7, *address = &theirs;
__constant__ float table[3] = {1, 2, 3};
struct Shape { __device__ virtual int sides() { return outer(1); } };
template <class T> __device__ T counted(T x) { static int count; return x + count++; }
template __device__ int counted(int);
#if __CUDA_ARCH__ == 800
__device__ int only_for_80() { return 80; }
#endif
__device__ float3 inner(int n) {
  Shape shape, *volatile any = &shape;
  printf("} %d", n);
  asm volatile("{ // }\n}");
  return {table[n] + any->sides() + theirs, 1, 2};
}
__global__ void __launch_bounds__(64) child(int* p) { *p = inner(*p).x; })");
    box.write("main.cu", R"(__device__ float3 inner(int);
__device__ int only_for_80();
template <class T> __device__ T counted(T);
extern __device__ int ours;
__device__ int theirs;
__device__ int outer(int n) { return n + ours; }
__global__ void parent(int* p) {
  *p = inner(counted(*p)).y;
#if __CUDA_ARCH__ == 800
  *p += only_for_80();
#endif
}
int main() {})");
  }

  // The code of the link's result, which plain nvcc makes in silence.
  std::string linked(const std::string& objects, const std::string& arch) const {
    const Ran link =
        box.must(compiler() + two_archs + objects + " -lstdc++ -o program && ./program");
    EXPECT_EQ(link.out + link.err, "");
    return box.must("cuobjdump -sass -arch " + arch + " program | grep -E 'Function|/\\*'").out;
  }
};

TEST_F(RelocatableTrimming, LeavesTheUnitsWholeSoThatTheyLinkForEveryArch) {
  box.must(compiler() + two_archs + " -dc parts.cu -o parts.full.o");
  box.must(compiler() + two_archs + " -dc main.cu -o main.full.o");
  for (const char* unit : {" -dc parts.cu", " -dc main.cu"}) {
    launch(two_archs + unit, "NVCC_LITE_VERIFY=1 NVCC_LITE_ARCHS=80");
    EXPECT_EQ(record.trimmed, Words());
    EXPECT_TRUE(record.verified);
    EXPECT_TRUE(record.device_linked);
  }
  for (const char* arch : {"sm_80", "sm_90"}) {
    EXPECT_EQ(linked(" parts.o main.o", arch), linked(" parts.full.o main.full.o", arch));
  }
}

TEST_F(Trimming, DropsARetiredArchWithANotice) {
  Call call{"-fatbin u.cu -gencode arch=compute_30,code=sm_30" + one_arch, "u.fatbin"};
  bypasses(call, Bypass::compile_failed);
  EXPECT_NE(ours.ran.status, 0);

  build_plain({"-fatbin u.cu" + one_arch, "u.fatbin"});
  call.variables = "NVCC_LITE_ARCHS=oldest";
  compiles_like_plain(call);
  hits(call);
  EXPECT_EQ(record.trimmed, Words{"sm_30"});
  EXPECT_THAT(box.must("nvcc-lite stats").out, HasSubstr("dropped sm_30, which this toolkit"));

  call.arguments = "-fatbin u.cu -gencode arch=compute_990,code=sm_990" + one_arch;
  bypasses(call, Bypass::compile_failed);
}

} // namespace
} // namespace nvcc_lite::testing
