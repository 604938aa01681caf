// Cases that compiler caches are known to get wrong, beside the real nvcc.
#include "tests/nvcc/comparison.h"

namespace nvcc_lite::testing {
namespace {

using Key = Comparison;
using Link = Comparison;
using Planning = Comparison;
using Flags = Comparison;
using Failure = Comparison;

const std::string object = "-c u.cu" + one_arch;
const std::string cubin = "-cubin -arch=sm_80 u.cu ";

TEST_F(Key, FollowsWhatOnlyTheHostPassSees) {
  box.write("u.cu", R"(__global__ void kernel() {}
#ifndef __CUDA_ARCH__
#include "name.h"
const char* names[] = {"in the source", NAME};
#endif
)");
  const Call call{object + "-MMD"};
  launch(call.arguments);
  box.edit("u.cu", "in the source", "edited source");
  launch(call.arguments);
  EXPECT_THAT(box.read("u.o"), HasSubstr("edited source"));
  box.edit("name.h", "first name", "other name");
  compiles(call);
  EXPECT_THAT(box.read("u.o"), HasSubstr("other name"));
  EXPECT_EQ(reused(record, "cicc"), 1);
  EXPECT_EQ(box.counters().get(Outcome::hit), 0);
}

TEST_F(Key, KeepsNoLineTableOfAFileThatChangedUnderPtxas) {
  use_toolkit_of_links();
  box.must("mv toolkit/bin/ptxas toolkit && cp -p u.cu original");
  box.write("toolkit/bin/ptxas", "#!/bin/bash\n"
                                 "[[ $EDIT && $* = */unit.ptx* ]] && echo '// More.' >>u.cu\n"
                                 "exec toolkit/ptxas \"$@\"\n");
  box.must("chmod +x toolkit/bin/ptxas");
  launch(cubin + "-lineinfo", "EDIT=1");
  ASSERT_THAT(box.read("u.cu"), HasSubstr("More"));
  box.must("cp -p original u.cu");
  compiles({cubin + "-lineinfo", "u.cubin"});
  EXPECT_EQ(ran(record, "ptxas"), 1);
}

TEST_F(Key, FollowsFlagVariablesAndOptionsFiles) {
  const std::string arguments = "-fatbin u.cu --options-file=outer";
  box.write("outer", "-optf inner\r\n");
  box.write("inner", "-prec-div=true\n");
  launch(arguments);

  const Call call{arguments, "u.fatbin", "NVCC_APPEND_FLAGS=-arch=sm_90"};
  compiles_then_hits(call);
  EXPECT_EQ(ours.image_names(), (Words{"compute_90", "sm_90"}));

  box.write("inner", "-Dscale=renamed\n");
  compiles_then_hits(call);
  EXPECT_THAT(ours.images.at(0).text, HasSubstr("renamed"));
}

TEST_F(Key, EachCheckoutGetsItsOwnHeaderAndAnEarlierOneWins) {
  box.must("mkdir -p {a,b}/{early,late} && cp u.cu a && cp u.cu b && rm name.h");
  box.write("a/late/name.h", "#define NAME \"name of a\"\n");
  box.write("b/late/name.h", "#define NAME \"name of b\"\n");
  const auto call = [&](const std::string& checkout) {
    const std::string top = box.path(checkout);
    return Call{"-c " + top + "/u.cu -I" + top + "/early -I " + top + "/late -MD" + one_arch};
  };
  launch(call("a").arguments);
  EXPECT_THAT(box.read("u.o"), HasSubstr("name of a"));
  compiles(call("b"));
  EXPECT_THAT(box.read("u.o"), HasSubstr("name of b"));
  launch(call("a").arguments);
  EXPECT_EQ(name_of(record.outcome), "hit");
  EXPECT_THAT(box.read("u.o"), HasSubstr("name of a"));

  box.write("a/early/name.h", "#define NAME \"earlier name\"\n");
  launch(call("a").arguments);
  EXPECT_THAT(box.read("u.o"), HasSubstr("earlier name"));
  EXPECT_THAT(box.read("u.d"), HasSubstr("a/early/name.h"));
  EXPECT_EQ(box.counters().get(Outcome::hit), 1);
}

TEST_F(Key, NativeArchIsKeyedOnWhatItResolvesTo) {
  use_toolkit_of_links();
  box.must("rm toolkit/bin/__nvcc_device_query");
  box.write("toolkit/bin/__nvcc_device_query", "#!/bin/sh\n[ -n \"$GPU\" ] && printf %s $GPU\n");
  box.must("chmod +x toolkit/bin/__nvcc_device_query");
  Call call{"-fatbin -arch=native u.cu", "u.fatbin"};
  compiles_then_hits(call);
  EXPECT_THAT(ours.ran.err, HasSubstr("Cannot find valid GPU"));

  call.variables = "GPU=86";
  compiles_then_hits(call);
  EXPECT_EQ(ours.image_names(), Words{"sm_86"});
}

TEST_F(Link, TwoObjectsOfOneSourceWithOnlyInternalSymbols) {
  box.write("u.cu", "static __device__ int count;\nstatic __global__ void add() { ++count; }\n"
                    "static void (*volatile keep)() = add;\n");
  for (const char* outcome : {"miss", "hit"}) {
    launch("-dc u.cu -o a.o" + one_arch);
    EXPECT_EQ(name_of(record.outcome) == "hit", outcome == std::string_view("hit"));
    launch("-dc u.cu -o b.o" + one_arch);
    box.must(compiler() + "-dlink a.o b.o -o linked.o" + one_arch +
             "&& ld -r a.o b.o linked.o -o all.o && rm *.o");
  }
  EXPECT_EQ(box.counters().get(Outcome::hit), 2);
}

TEST_F(Link, TwoSourcesOfOneNameThatPassThroughOneOutput) {
  for (const std::string part : {"a", "b"}) {
    box.write("u.cu", "namespace { __global__ void " + part +
                          "() {} void* volatile keep = (void*)" += part + "; }\n");
    launch("-w -dc u.cu" + one_arch);
    box.must("mv u.o " + part + ".o");
  }
  box.must(compiler() + "-dlink a.o b.o -o linked.o" + one_arch +
           "&& ld -r a.o b.o linked.o -o all.o");
}

TEST_F(Link, AnObjectDoesNotDependOnAnotherOfTheSameName) {
  const std::string arguments = "-dc u.cu" + one_arch;
  launch(arguments);
  const auto first = ours.bytes;
  box.must("nvcc-lite clear");
  box.write("other/u.cu", "static __global__ void k() {}\nstatic void (*volatile keep)() = k;\n");
  launch("-dc other/u.cu" + one_arch);
  launch(arguments);
  EXPECT_TRUE(ours.bytes == first);
}

TEST_F(Planning, OptionsAreReadAsNvccReadsThem) {
  box.write("a\\b #$.h", "");
  box.write("u.cu", "#include \"a\\b #$.h\"\n");
  box.write("options", "-MD -MP -MT \"a b\"");
  compiles_then_hits({cubin + "-optf options", "u.cubin"});
  box.write("options", "-MD -MT 'target'");
  bypasses({cubin + "-optf options", "u.cubin"}, Bypass::special_output);
  bypasses({cubin + "-t many", "u.cubin"}, Bypass::bad_arguments);
  EXPECT_NE(ours.ran.status, 0);
}

TEST_F(Link, AKernelFreeUnitSharesAThrustTypeWithANormalOne) {
  // Thrust's own types take seconds to parse, and what matters is the namespace that they are in.
  box.write("tag.h", R"(#include <thrust/detail/config.h>
THRUST_NAMESPACE_BEGIN
struct tag {};
THRUST_NAMESPACE_END
using Tag = thrust::tag;
int kernel_free(Tag);
int trimmed(Tag);
)");
  box.write("free.cu", "#include \"tag.h\"\nint kernel_free(Tag) { return 1; }\n");
  box.write("trimmed.cu", "#include \"tag.h\"\n__global__ void kernel() {}\n"
                          "int trimmed(Tag) { return 2; }\n");
  box.write("main.cu", R"(#include "tag.h"
#include <cstdio>
int main() { std::printf("%d %d", kernel_free(Tag()), trimmed(Tag())); }
)");
  launch("-c free.cu" + two_archs);
  launch("-c trimmed.cu" + two_archs, "NVCC_LITE_ARCHS=90");
  EXPECT_EQ(box.counters().get("trimmed_units"), 1);
  EXPECT_THAT(box.must("nm free.o").out, HasSubstr("800_900"));
  EXPECT_EQ(link_and_run("main.cu free.o trimmed.o" + two_archs), "1 2");
}

TEST_F(Link, AKernelThatOnlyTheTrimmedLastArchHas) {
  box.write("u.cu", R"(#include <cstdio>
__global__ void everywhere() {}
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
__global__ void late() {}
#endif
int main(int count, char**) {
#ifndef __CUDA_ARCH__
  if (count > 1) late<<<1, 1>>>();
#endif
  std::printf("linked");
}
)");
  compiles(
      {.arguments = "-c u.cu" + two_archs, .variables = "NVCC_LITE_ARCHS=80", .kept = {"sm_80"}});
  EXPECT_EQ(record.trimmed, Words{"sm_90"});
  EXPECT_EQ(ran(record, "ptxas"), 1);
  EXPECT_EQ(link_and_run("u.o"), "linked");
}

TEST_F(Link, HostLinkTimeOptimisation) {
  box.write("main.cpp", "#include <cstdio>\nconst char* start(int*);\n"
                        "int main() { std::printf(\"%s\", start(nullptr)); }\n");
  // Without a GPU in sight, the launch fails and the program goes on.
  box.environment.set("CUDA_VISIBLE_DEVICES", "");
  const Call call{object + "-Xcompiler -flto"};
  launch(call.arguments);
  hits(call);
  EXPECT_EQ(link_and_run("-nodlink -Xcompiler -flto main.cpp u.o"), "first name");
  EXPECT_THAT(box.must("cuobjdump -sass program").out, HasSubstr("_Z5scalePf"));
}

TEST_F(Planning, DeviceLinkTimeOptimisationAndPtxAlone) {
  compiles_then_hits(
      {.arguments = "-dc -dlto -arch=sm_80 u.cu", .device_link = "-dlto -arch=sm_80"});
  compiles_then_hits({"-dw u.cu -gencode arch=compute_90,code=compute_90"});
  EXPECT_EQ(ours.image_names(), Words{"compute_90"});
}

TEST_F(Planning, KeepLeavesEveryIntermediate) {
  const std::string keep = compiler() + cubin + "--keep --keep-dir ";
  const std::string expected = box.must("mkdir plain && " + keep + "plain && ls plain").out;
  EXPECT_THAT(expected, HasSubstr("u.ptx"));
  EXPECT_EQ(box.must("mkdir one && nvcc-lite " + keep + "one && ls one").out, expected);
  launch(cubin);
  EXPECT_FALSE(box.exists("u.ptx"));
  EXPECT_EQ(box.must("mkdir two && nvcc-lite " + keep + "two && ls two").out, expected);
  EXPECT_EQ(box.counters().get(Bypass::keeps_intermediates), 2);
}

TEST_F(Planning, TheDepfileOfPtxListsWhatOnlyTheHostPassReads) {
  box.write("u.cu", "#ifndef __CUDA_ARCH__\n#include \"name.h\"\n#endif\n__global__ void f() {}\n");
  launch("-ptx -arch=sm_80 u.cu");
  compiles_then_hits({"-ptx -arch=sm_80 u.cu -MD", "u.ptx"});
  EXPECT_THAT(box.read("u.d"), HasSubstr("name.h"));
}

TEST_F(Planning, AMacroGetsNvccsValue) {
  box.write("u.cu", "__device__ char text[] = TEXT;\n");
  Call call{R"(-ptx -arch=sm_80 u.cu '-DTEXT="a b\,c it'\''s \\\"q\\\" $HOME"')", "u.ptx",
            "HOME=/one"};
  compiles_then_hits(call);
  const std::string first = ours.images.at(0).text;
  call.variables = "HOME=/other";
  compiles(call);
  EXPECT_NE(ours.images.at(0).text, first);
}

TEST_F(Planning, AFlagThatTheProfileAddsCountsKnownOrNot) {
  use_toolkit_of_links();
  const Call call{cubin, "u.cubin"};
  launch(call.arguments);
  box.must("echo 'PTXAS_FLAGS += -O0' >> toolkit/bin/nvcc.profile");
  compiles(call);
  EXPECT_EQ(ran(record, "ptxas"), 1);
  box.must("echo 'CUDAFE_FLAGS += --no_wrap_diagnostics' >> toolkit/bin/nvcc.profile");
  compiles_then_hits(call);
  EXPECT_FALSE(box.journal().rbegin()[1].bypass);
}

TEST_F(Planning, AnErrorUnderThreadsHasNvccsStatus) {
  box.write("u.cu", "__global__ void k(int* p) { *p = missing; }\n");
  const std::string command = compiler() + "--threads 4 -c u.cu" + two_archs;
  const int status = box.run(command).status;
  EXPECT_NE(status, 0);
  EXPECT_EQ(box.run("nvcc-lite " + command).status, status);
}

TEST_F(Planning, TheLastAssignmentInTheProfileCounts) {
  use_toolkit_of_links();
  box.must("printf 'PTXAS_FLAGS = -O0\\nPTXAS_FLAGS = -O3\\n' >> toolkit/bin/nvcc.profile");
  compiles_then_hits({cubin, "u.cubin"});
  box.must("echo 'PTXAS_FLAGS = -O0' >> toolkit/bin/nvcc.profile");
  compiles({cubin, "u.cubin"});

  box.write("site/gcc", "#!/bin/sh\nexec /usr/bin/gcc -Dstart=by_the_sites_gcc \"$@\"\n");
  box.must("chmod +x site/gcc && echo \"PATH += $PWD/site:\" >> toolkit/bin/nvcc.profile");
  compiles({"-c u.cu" + one_arch});
  EXPECT_THAT(ours.symbols, HasSubstr("by_the_sites_gcc"));
}

TEST_F(Flags, ThatOtherCachesRefuseAllHit) {
  box.write("unit.cu.cc", std::string(kernel_source).append(unused_variable));
  compiles_then_hits(
      {.arguments = "-x cu unit.cu.cc -G -c -c -Xptxas -v -diag-suppress 177 -Werror all-warnings"
                    " --generate-dependencies-with-compile --dependency-output f"
                    R"( -Xcompiler ,\"-Wall\",\"-Wa,--noexecstack\" --compiler-options "'-fPIC'")" +
                    one_arch,
       .output = "unit.cu.o",
       .depfile = "f"});
  EXPECT_THAT(ours.ran.out + ours.ran.err, HasSubstr("registers"));
  EXPECT_THAT(ours.ran.err, Not(HasSubstr("177")));
  EXPECT_THAT(box.read("f"), HasSubstr("name.h"));
}

// The other tests give -ccbin a name, and most of those above make -ptx, -cubin or -fatbin.
TEST_F(Flags, OtherOutputsAndHostCompilersHit) {
  host = "/usr/bin";
  // NVVM IR can only be compared as bytes, so no name in it may hold the module id.
  box.write("named.cu", "__global__ void fill(int* p) { *p = 1; }\n");
  compiles_then_hits({"-optix-ir -arch=sm_80 named.cu", "named.optixir"});
  host = "/usr/bin/g++";
  if (contains(box.must(compiler() + "--help").out, "--ltoir")) {
    compiles_then_hits({"-ltoir -dlto -rdc=true -arch=sm_80 named.cu", "named.ltoir"});
  }
  host = "clang++";
  compiles_then_hits({object + "-MD -Xcompiler -Wall"});
  EXPECT_THAT(box.read("u.o"), HasSubstr("clang version"));
}

TEST_F(Flags, AScriptOrALauncherInPlaceOfTheCompiler) {
  box.write("bin/nvcc", "#!/bin/sh\nexec " + testing::quoted(nvcc) + " -Dscale=wrapped \"$@\"\n");
  box.must("chmod +x bin/nvcc");
  const std::string real = compiler();
  nvcc = box.path("bin/nvcc");
  compiles_then_hits({cubin, "u.cubin"});
  EXPECT_THAT(ours.images.at(0).text, HasSubstr("wrapped"));

  nvcc = "env";
  host.clear();
  compiles_then_hits({real + cubin, "u.cubin"});
  EXPECT_TRUE(ours.bytes);
}

TEST_F(Flags, AScriptThatOnlyForwardsSharesItsCompilersResults) {
  const std::string real = std::string(trim(box.must("command -v " + testing::quoted(nvcc)).out));
  const Call call{cubin, "u.cubin"};
  compiles(call);
  nvcc = box.path("bin/cuda-compiler");
  box.write(nvcc, "#!/bin/sh\nexec " + testing::quoted(real) + " \"$@\"\n");
  box.must("chmod +x bin/*");
  hits(call);
  EXPECT_THAT(box.must("nvcc-lite doctor bin/cuda-compiler").out, HasSubstr("No problems found"));

  box.edit(nvcc, "exec", "export NVCC_APPEND_FLAGS=-Dscale=wrapped\nexec");
  compiles_then_hits(call);
  EXPECT_THAT(ours.images.at(0).text, HasSubstr("wrapped"));
}

TEST_F(Flags, VerifyAgrees) {
  for (const char* flags :
       {"-c -G -g -MD -arch=sm_80", "-cubin --use_fast_math -lineinfo -arch=sm_80",
        "-dc -dlto -arch=sm_80", "-fatbin -gencode arch=compute_80,code=sm_80 -arch=compute_90"}) {
    launch(std::string(flags) + " u.cu", "NVCC_LITE_VERIFY=1");
    EXPECT_EQ(ours.ran.err, "");
  }
  EXPECT_EQ(box.counters().get("verified"), 4);
}

// A ptxas that does otherwise under nvcc stands in for a cache that has gone wrong.
TEST_F(Flags, VerifyFindsAWrongImageUnderDebugInformation) {
  use_toolkit_of_links();
  box.must("mv toolkit/bin/ptxas toolkit");
  box.write("toolkit/bin/ptxas", "#!/bin/bash\n[[ $* = */u.*ptx* ]] && for f; do [[ $f = *.ptx ]] "
                                 "&& sed -i s/0f41080000/0f41100000/ $f; done\n"
                                 "exec toolkit/ptxas \"$@\"\n");
  box.must("chmod +x toolkit/bin/ptxas");
  for (const char* flag : {"-G", "-lineinfo"}) {
    EXPECT_THAT(box.must("NVCC_LITE_VERIFY=1 nvcc-lite " + compiler() + object + flag).err,
                HasSubstr("a device image differs"))
        << flag;
  }
}

TEST_F(Failure, OfAnyStepIsNvccs) {
  for (const char* source :
       {"#include \"absent.h\"\n", "int f() { return undeclared; }\n",
        "__global__ void big(int* p) { __shared__ int s[1 << 20]; s[*p] = 1; *p = s[p[1]]; }\n",
        "__global__ void kernel() { asm(\"nonsense;\"); }\n"}) {
    box.write("u.cu", source);
    bypasses({object + "-MD"}, Bypass::compile_failed);
    EXPECT_NE(ours.ran.status, 0);
    EXPECT_FALSE(ours.bytes);
  }
}

TEST(NvccKey, HoldsTheCompressionLevelAndNoVariableOfBuildScripts) {
  Sandbox box;
  box.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  const auto outcome = [&](const std::string& variables, const std::string& flags) {
    box.must(variables + " nvcc-lite nvcc -arch=sm_80 -c k.cu " + flags);
    return box.last().outcome;
  };
  EXPECT_EQ(outcome("NVCC_THREADS=2", ""), Outcome::miss);
  EXPECT_EQ(outcome("NVCC_THREADS=8", ""), Outcome::hit);

  const std::string level = "-Xfatbin=-compress-all -Xfatbin=--compress-level=";
  if (box.run("nvcc -arch=sm_80 -c k.cu " + level + '3').status != 0) {
    GTEST_SKIP() << "this toolkit has no --compress-level";
  }
  outcome("", level + '3');
  EXPECT_EQ(outcome("", level + '3'), Outcome::hit);
  EXPECT_NE(outcome("", level + '9'), Outcome::hit);
}

} // namespace
} // namespace nvcc_lite::testing
