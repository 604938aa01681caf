// Flags of nvcc's own tools that are on no list, and the less common shapes of its plan.
#include "tests/nvcc/comparison.h"

namespace nvcc_lite::testing {
namespace {

using NewFlags = Comparison;

TEST_F(NewFlags, EnterTheKeyAndKeepTheSteps) {
  const std::string flags = "-c u.cu -Xcudafe --no_wrap_diagnostics" + one_arch;
  const Call call{flags};
  compiles_then_hits(call);

  box.edit("u.cu", "namespace {", "// A comment moves every line.\nnamespace {");
  compiles_like_plain(call);
  EXPECT_EQ(name_of(record.outcome), "steps_hit");

  compiles({flags + "-Xcudafe --wrap_diagnostics"});
  EXPECT_EQ(ran(record, "cicc"), 1);
}

TEST_F(NewFlags, ThatReadAFileAreCachedOnlyWhole) {
  box.write("more", "-O3\n");
  const Call call{"-cubin u.cu -Xptxas --options-file,more" + one_arch, "u.cubin"};
  compiles(call);
  box.write("more", "-O0\n");
  compiles(call);
  EXPECT_THAT(record.detail, HasSubstr("not known and uses more"));
}

TEST_F(NewFlags, ThatWriteAFileLeaveItWhereNvccDoes) {
  box.must("nvcc-lite " + compiler() + "-c u.cu -Xcudafe --xref,names" + one_arch);
  EXPECT_THAT(box.read("names"), HasSubstr("hidden"));
}

using Shapes = Comparison;

TEST_F(Shapes, PtxThatPtxasChecksIsTakenApart) {
  box.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  launch("-ptx -arch=sm_90 k.cu");
  box.edit("k.cu", "__global__", "// A comment.\n__global__");
  launch("-ptx -arch=sm_90 k.cu");
  EXPECT_EQ(reused(record, "cicc"), 1);
  box.must(compiler() + "-ptx -arch=sm_90 k.cu -o plain.ptx && cmp k.ptx plain.ptx");

  box.write("k.cu", "__global__ void k() { asm(\"nonsense;\"); }\n");
  const Ran through = box.run("nvcc-lite " + compiler() + "-ptx -arch=sm_90 k.cu");
  const Ran direct = box.run(compiler() + "-ptx -arch=sm_90 k.cu");
  EXPECT_EQ(through.status, direct.status);
  EXPECT_EQ(through.err, direct.err);
}

TEST_F(Shapes, SourceInPtxFollowsTheComments) {
  const std::string flags = "-ptx -arch=sm_80 -lineinfo --source-in-ptx k.cu";
  for (const std::string comment : {"first", "other"}) {
    box.write("k.cu", "__global__ void k(int* p) {\n  *p = 1; // " + comment + "\n}\n");
    launch(flags);
    EXPECT_EQ(ran(record, "cicc"), 1);
    EXPECT_THAT(box.read("k.ptx"), HasSubstr(comment));
  }
  box.must(compiler() + flags + " -o plain.ptx && cmp k.ptx plain.ptx");
}

TEST_F(Shapes, AFileThatTheAssemblerIncludesIsAnInput) {
  box.write("u.cu", R"(__global__ void k(int* p) { *p = 1; }
asm(".pushsection .rodata\n.incbin \"data\"\n.popsection");)");
  box.write("data", "first data");
  const Call call{"-c u.cu" + one_arch};
  compiles_then_hits(call);
  box.write("data", "other data");
  compiles_like_plain(call);
  EXPECT_EQ(reused(record, "cicc"), 1);
  EXPECT_THAT(box.read("u.o"), HasSubstr("other data"));
}

} // namespace
} // namespace nvcc_lite::testing
