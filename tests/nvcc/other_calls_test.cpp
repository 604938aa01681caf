// CUDA calls that link, that name other languages, or that clang compiles.
#include "tests/nvcc/comparison.h"

namespace nvcc_lite::testing {
namespace {

using OtherCalls = Comparison;

TEST_F(OtherCalls, ACallThatLinksCachesEachSource) {
  box.write("main.cu", "__global__ void k() { int unused; }\nint other();\n"
                       "int main() { return other(); }\n");
  box.write("other.cpp", "int other() { return 3; }\n");
  const std::string call = compiler() + "-arch=sm_80 main.cu other.cpp -lm -o app";
  const std::string said = box.must(call).err;
  EXPECT_THAT(said, HasSubstr("never referenced"));
  EXPECT_EQ(box.must("rm app; nvcc-lite " + call).err, said);
  EXPECT_EQ(box.run("./app").status, 3);

  box.edit("other.cpp", "3", "4");
  EXPECT_EQ(box.must("nvcc-lite " + call).err, said);
  EXPECT_EQ(box.run("./app").status, 4);
  EXPECT_EQ(box.counters().get(Outcome::hit), 1);
  EXPECT_THAT(box.must("cuobjdump -sass app").out, HasSubstr("_Z1kv"));
  EXPECT_THAT(box.must("ls -A").out, Not(HasSubstr("nvcc-lite")));
}

TEST_F(OtherCalls, RelocatableSourcesAreLinkedOnTheDevice) {
  box.write("a.cu",
            "__device__ int f();\n__global__ void k(int* p) { *p = f(); }\nint main() {}\n");
  box.write("b.cu", "__device__ int f() { return 1; }\n");
  const std::string call = "nvcc-lite " + compiler() + "-arch=sm_80 -rdc=true a.cu b.cu";
  EXPECT_THAT(box.must(call + " && " + call + " && cuobjdump -sass a.out").out, HasSubstr("_Z1fv"));
  EXPECT_EQ(box.counters().get(Outcome::hit), 2);
}

TEST_F(OtherCalls, CSourcesHitAndStayC) {
  box.write("x.c", "#include \"x.h\"\nint NAME(void) { return 1; }\n");
  for (const std::string name : {"first", "second"}) {
    box.write("x.h", "#define NAME " + name + '\n');
    for (const Outcome expected : {Outcome::miss, Outcome::hit}) {
      EXPECT_THAT(box.must("rm -f x.o x.d; nvcc-lite " + compiler() + "-MD -c x.c && nm x.o").out,
                  HasSubstr(" T " + name + '\n'));
      EXPECT_THAT(box.read("x.d"), HasSubstr("x.h"));
      EXPECT_EQ(box.last().outcome, expected) << join(box.last().causes, "; ");
    }
  }
}

TEST_F(OtherCalls, QuotedSourceLinesFollowAComment) {
  for (const std::string remark : {"first remark", "other remark"}) {
    box.write("u.cu", "__global__ void k(int* p) { *p = 1; } // " + remark + '\n');
    for (const Outcome expected : {Outcome::miss, Outcome::hit}) {
      box.must("rm -f u.ptx; nvcc-lite " + compiler() +
               "-arch=sm_80 -lineinfo -src-in-ptx -ptx u.cu");
      EXPECT_THAT(box.read("u.ptx"), HasSubstr(remark));
      EXPECT_EQ(box.last().outcome, expected);
    }
  }
}

TEST_F(OtherCalls, ALauncherBeforeTheHostCompilerIsLeftOut) {
  host.clear();
  box.write("u.cu", "__global__ void k() {}\n");
  for (const char* flag : {"-ccbin nvcc-lite g++", "-ccbin 'nvcc-lite g++'", "-ccbin=ccache g++"}) {
    box.must("nvcc-lite " + compiler() + flag + " -arch=sm_80 -ptx u.cu");
  }
  EXPECT_EQ(box.counters().get(Outcome::hit), 2);
}

TEST_F(OtherCalls, ClangsCudaModeFollowsWhatOnlyTheDevicePassReads) {
  box.write("u.cu", "#ifdef __CUDA_ARCH__\n#include \"device.h\"\n"
                    "__attribute__((global)) void k(int* p) { *p = VALUE; }\n#endif\n");
  const std::string call = "clang++ -nocudainc -nocudalib --cuda-gpu-arch=sm_80 "
                           "-Wno-unknown-cuda-version --cuda-device-only -S u.cu -o u.ptx";
  for (const std::string value : {"1234", "5678"}) {
    box.write("device.h", "#define VALUE " + value + '\n');
    for (const Outcome expected : {Outcome::miss, Outcome::hit}) {
      box.must("rm -f u.ptx; nvcc-lite " + call);
      EXPECT_THAT(box.read("u.ptx"), HasSubstr(value));
      EXPECT_EQ(box.last().outcome, expected);
    }
  }
}

} // namespace
} // namespace nvcc_lite::testing
