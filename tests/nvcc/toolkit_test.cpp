// The compact suite that tests/toolkits runs on every toolkit and host compiler.
#include "tests/nvcc/comparison.h"

namespace nvcc_lite::testing {
namespace {

using Toolkit = Comparison;

TEST_F(Toolkit, CachesEditsAndTrimsLikeNvcc) {
  Call call{"-c u.cu -O2 -MD -MP -gencode arch=compute_90,code=compute_90" + two_archs};
  compiles_then_hits(call);
  EXPECT_EQ(ours.image_names(), (Words{"compute_90", "sm_80", "sm_90"}));

  box.edit("u.cu", "namespace {", "// A comment moves every line.\nnamespace {");
  compiles_like_plain(call);
  EXPECT_EQ(name_of(record.outcome), "steps_hit");

  compiles_like_plain(
      {.arguments = call.arguments, .variables = "NVCC_LITE_ARCHS=86", .kept = {"sm_80"}});
  EXPECT_EQ(ran(record, "cicc") + ran(record, "ptxas") + ran(record, "host"), 0);

  // The edit is in the second arch's branch alone.
  box.edit("u.cu", "9.5f", "7.25f");
  compiles(call);
  EXPECT_EQ(ran(record, "cicc"), 1);
  EXPECT_EQ(reused(record, "cicc"), 1);
  EXPECT_EQ(ran(record, "ptxas"), 1);
  EXPECT_EQ(reused(record, "ptxas"), 1);
  EXPECT_THAT(ours.images.front().text + ours.images.at(1).text, HasSubstr("7.25"));

  const Ran doctor = box.run("nvcc-lite doctor " + testing::quoted(nvcc));
  EXPECT_THAT(doctor.out, HasSubstr("comments and moved lines is on"));
  EXPECT_THAT(doctor.out, HasSubstr("-lineinfo is on"));
  EXPECT_THAT(doctor.out, HasSubstr("fingerprint is on"));
}

TEST_F(Toolkit, ReplaysDiagnosticsAndLinksDeviceCode) {
  box.write("u.cu", std::string(kernel_source).append(unused_variable));
  const Call call{.arguments = "-dc u.cu -Xptxas -v -gencode 'arch=compute_80,code=[sm_80,lto_80]'",
                  .device_link = "-dlto -arch=sm_80"};
  compiles_then_hits(call);
  EXPECT_THAT(ours.ran.err, HasSubstr("#177-D"));
  EXPECT_THAT(ours.ran.out + ours.ran.err, HasSubstr("registers"));

  launch(call.arguments, "NVCC_LITE_VERIFY=1");
  EXPECT_TRUE(record.verified);
}

TEST_F(Toolkit, ARelocatableUnitStaysWholeAndLinks) {
  box.write("part.cu",
            "__device__ int base = 3;\n__device__ int part(int x) { return x + base; }\n");
  box.write(
      "main.cu",
      "__device__ int part(int);\n__global__ void k(int* p) { *p = part(*p); }\nint main() {}\n");
  launch("-dc part.cu" + two_archs, "NVCC_LITE_ARCHS=80 NVCC_LITE_VERIFY=1");
  EXPECT_EQ(record.trimmed, Words{});
  EXPECT_EQ(box.must(compiler() + two_archs + "-rdc=true main.cu part.o -lstdc++ && ./a.out").err,
            "");
}

TEST_F(Toolkit, KernelFreeUnitsLinkAndRun) {
  box.write("plain.cu", R"(#include <cuda_runtime.h>
__host__ __device__ int twice(int x) { return 2 * x; }
)");
  box.write("root.cu", R"(double root(double x) { return rsqrt(x); })");
  box.write("main.cu", R"(#include <cstdio>
struct Shape {
  virtual __device__ int on_device() { return 1; }
  virtual int sides() { return 4; }
};
int twice(int);
double root(double);
int main() {
  Shape* shape = new Shape;
  std::printf("%d %g", twice(shape->sides()), root(0.25));
}
)");
  for (const std::string name : {"plain", "root", "main"}) {
    launch("-c " + name + ".cu" += two_archs);
  }
  EXPECT_GE(box.counters().get(Route::host_direct), 1);
  EXPECT_EQ(link_and_run("plain.o root.o main.o"), "8 2");
}

} // namespace
} // namespace nvcc_lite::testing
