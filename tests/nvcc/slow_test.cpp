// A wide range of flags, archs and file names.
#include "tests/nvcc/comparison.h"

namespace nvcc_lite::testing {
namespace {

const std::string object = "-c u.cu" + one_arch;

const Words flag_range{"-c -G -g",
                       "-c -lineinfo -O3",
                       "-c --use_fast_math -maxrregcount=32 --default-stream per-thread",
                       "-c -std=c++20 --extended-lambda --expt-relaxed-constexpr",
                       "-c -Xfatbin -compress-all -Xptxas -O1,-warn-spills",
                       "-c -forward-unknown-to-host-compiler -fPIC -Wall -march=native",
                       "-c -Xcompiler -fvisibility=hidden,-fopenmp -MMD -MP -MT target",
                       "-c -Xcudafe --diag_suppress=177 -res-usage -restrict",
                       "-c -t0 -include name.h -UNDEBUG",
                       "-c -ewp",
                       "-dc",
                       "-dc -G",
                       "-dw -w"};

TEST_F(Slow, ARangeOfFlagsGivesNvccsObjects) {
  for (const std::string& flags : flag_range) {
    compiles_then_hits({flags + " u.cu" += one_arch});
  }
}

TEST_F(Slow, VerifyAgreesOnARangeOfFlags) {
  Words range = flag_range;
  append(range, {"-ptx", "-cubin", "-fatbin", "-ptx -lineinfo", "-optix-ir", "-dc -dlto"});
  for (const std::string& flags : range) {
    launch(flags + " u.cu -arch=sm_80", "NVCC_LITE_VERIFY=1");
  }
  EXPECT_EQ(box.counters().get("verified"), std::ssize(range));
}

TEST_F(Slow, AHostSanitizer) {
  compiles_then_hits({object + "-Xcompiler -fsanitize=address"});
}

TEST_F(Slow, EveryMajorArch) {
  compiles_then_hits({"-c u.cu -arch=all-major"});
}

TEST_F(Slow, OddNamesOfFiles) {
  box.write("a folder/2 é+x.y.cu", kernel_source);
  compiles_then_hits(
      {.arguments = "-c 'a folder/2 é+x.y.cu' -I. -MD -o 'a folder/o ut.o'" + one_arch,
       .output = "a folder/o ut.o",
       .depfile = "a folder/o ut.d"});
  compiles_then_hits({object + "-odir 'a folder'", "a folder/u.o"});
}

} // namespace
} // namespace nvcc_lite::testing
