// What `explain` and `report` know of kernels, beside what ptxas says of them.
#include "common/stats/wording.h"
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

class Kernels : public ::testing::Test {
protected:
  Kernels() {
    box.write("k.cu", R"(
      __device__ __noinline__ int twice(int x) { return 2 * x; }
      extern "C" __global__ void f(int* p) { *p = twice(*p); }
      namespace { __global__ void hidden(int* p) { *p = 7; } }
      void launch() { hidden<<<1, 1>>>(nullptr); }
      template <int N> __global__ void pick(int* p) {
        int local[N];
        for (int i = 0; i < N; ++i) { local[i] = p[i] + 1; }
        *p = local[p[N]];
      }
      template __global__ void pick<100>(int*);)");
  }

  std::string explained(const std::string& arguments) const {
    return box.must("nvcc-lite nvcc " + arguments + " && nvcc-lite explain").out;
  }

  Sandbox box;
};

TEST_F(Kernels, HaveTheRegistersAndFramesThatPtxasReports) {
  for (const std::string flags : {"-arch=sm_80 -c", "-arch=sm_90 -cubin", "-arch=sm_80 -dc",
                                  "-arch=sm_90a -fatbin -Xfatbin=-compress-all"}) {
    SCOPED_TRACE(flags);
    const std::string said = box.must("nvcc-lite nvcc -Xptxas -v k.cu " + flags).err;
    const CompileRecord record = box.last();
    ASSERT_EQ(record.kernels.size(), 3U);
    EXPECT_EQ(kernel_title(record.kernels[0].name), "pick<100>(int*)");
    EXPECT_GE(record.kernels[0].stack_bytes, 400U);
    for (const KernelRecord& kernel : record.kernels) {
      EXPECT_THAT(said, ContainsRegex("'" + kernel.name + "' for '" + kernel.arch +
                                      "'\n[^\n]*\n +" + std::to_string(kernel.stack_bytes) +
                                      " bytes stack frame[^\n]*\n[^\n]*Used " +
                                      std::to_string(kernel.registers) + " registers"));
    }
  }
}

TEST_F(Kernels, ExplainNamesOnlyThoseWhoseCodeChanged) {
  const std::string arguments = "-arch=sm_80 -c k.cu";
  EXPECT_THAT(explained(arguments), HasSubstr("3, with no earlier machine code"));
  // The first external symbol is a part of the anonymous namespace's name.
  box.write("k.cu", "int first() { return 1; }\n" + box.read("k.cu"));
  EXPECT_THAT(explained(arguments), HasSubstr("no machine code changed, in 3"));
  box.edit("k.cu", "2 * x", "3 * x");
  EXPECT_THAT(explained(arguments),
              AllOf(HasSubstr("changed in 1 of 3\n"),
                    ContainsRegex(" f \\(sm_80\\): [0-9]+ registers, 0 B of stack frame"),
                    Not(HasSubstr("pick"))));
}

TEST_F(Kernels, ManyWithLongNamesKeepTheJournalShort) {
  std::string text;
  for (int index = 0; index < 100; ++index) {
    text += "__global__ void " + std::string(2000, 'k') + std::to_string(index) +
            "(int* p) { *p = VALUE; }\n";
  }
  box.write("k.cu", text);
  explained("-arch=sm_80 -cubin k.cu -DVALUE=1");
  EXPECT_THAT(explained("-arch=sm_80 -cubin k.cu -DVALUE=2"),
              AllOf(HasSubstr("changed in 100 of 100"), HasSubstr("and 88 smaller")));
  EXPECT_LT(box.read(box.cache().journal()).size(), 16'000U);
}

} // namespace
} // namespace nvcc_lite::testing
