// Which steps an edit, another checkout or another list of archs runs, and which units skip nvcc.
#include "tests/cutoffs/comparison.h"

namespace nvcc_lite::testing {
namespace {

const std::string one_arch = "-std=c++14 -arch=sm_90";
const std::string two_archs =
    "-std=c++14 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";

constexpr std::string_view header = R"(#pragma once
struct Shape { int blocks = 1; };
inline __device__ float twice(float x) { return x * 2; }
)";

constexpr std::string_view unit = R"(#include "unit.h"
const char* name() { return "unit"; }
namespace {
__global__ void scale(float* x) {
  x[threadIdx.x] = twice(x[threadIdx.x]) + (1 + 2);
}
}
void launch(float* x) { scale<<<Shape().blocks, 32>>>(x); }
)";

class Edits : public ::testing::Test {
protected:
  Edits() {
    box.write("unit.h", header);
    box.write("unit.cu", unit);
  }

  CompileRecord compile(const std::string& flags = one_arch) {
    box.must("nvcc-lite nvcc " + flags + " -c unit.cu -o ours.o");
    return box.last();
  }

  CompileRecord compare(const std::string& flags = one_arch, const std::string& source = "unit.cu",
                        const std::string& folder = ".") {
    const Comparison result = compare_with_nvcc(box, flags, source, folder);
    EXPECT_EQ(result.status, 0) << result.diagnostics;
    EXPECT_EQ(result.difference, "");
    return box.last();
  }

  // The cacheable steps that ran, in alphabetical order, as "cicc host".
  static std::string steps_run(const CompileRecord& record) {
    EXPECT_NE(record.outcome, Outcome::bypass) << record.detail;
    Words names;
    for (const StepRecord& step : record.steps) {
      if (step.cacheable && step.source == StepSource::ran) {
        names.push_back(step.name);
      }
    }
    std::ranges::sort(names);
    return join(names, " ");
  }

  void always_fingerprint() { box.environment.set("NVCC_LITE_ALWAYS_FINGERPRINT", "true"); }

  Sandbox box;
};

TEST_F(Edits, EachKindRunsOnlyTheStepsThatItChanges) {
  always_fingerprint();
  EXPECT_EQ(steps_run(compile()), "cicc cudafe++ host ptxas");

  box.edit("unit.h", "struct", "// A comment.\n\nstruct");
  const CompileRecord comment = compare();
  EXPECT_EQ(steps_run(comment), "");
  EXPECT_EQ(comment.outcome, Outcome::steps_hit);
  EXPECT_EQ(ran(comment, "fingerprint"), 0);

  box.edit("unit.h", "blocks = 1", "blocks = 2");
  const CompileRecord host = compare();
  EXPECT_EQ(steps_run(host), "cudafe++ host");
  EXPECT_EQ(steps_from(host, "cicc", StepSource::fingerprint), 1);

  box.edit("unit.cu", "(1 + 2)", "4");
  EXPECT_EQ(steps_run(compare()), "cicc cudafe++ ptxas") << "a kernel's body";

  box.edit("unit.cu", "  x[threadIdx.x] =", "  for (int i = 0; i < 1; ++i) x[threadIdx.x] =");
  EXPECT_EQ(steps_run(compare()), "cicc cudafe++") << "equal PTX";
}

TEST_F(Edits, ACommentRunsTheDeviceStepsWithCutoffsOff) {
  box.environment.set("NVCC_LITE_CUTOFFS", "false");
  compile();
  box.edit("unit.cu", "namespace", "// A comment.\nnamespace");
  EXPECT_EQ(steps_run(compile()), "cicc cudafe++ host");
}

TEST_F(Edits, ACompressedFatbinIsReusedOnlyForTheSameImages) {
  const std::string flags = one_arch + " -Xfatbin=-compress-all";
  compile(flags);
  box.edit("unit.cu", "\"unit\"", "\"other\"");
  EXPECT_EQ(reused(compare(flags), "fatbinary"), 1);
  box.edit("unit.cu", "(1 + 2)", "(1 + 3)");
  EXPECT_EQ(reused(compare(flags), "fatbinary"), 0);
}

TEST_F(Edits, AFingerprintWorksFromARestoredCacheFolder) {
  always_fingerprint();
  EXPECT_EQ(ran(compile(), "fingerprint"), 0) << "a cold build does not pay for it";
  box.must("nvcc-lite stop && cp -r \"$NVCC_LITE_DIR\" restored && rm -r \"$NVCC_LITE_DIR\"");
  box.environment.set("NVCC_LITE_DIR", box.path("restored"));
  box.must("mkdir runner && mv unit.* runner");
  box.write("runner/unit.cu", box.read("runner/unit.cu") + "int added() { return 1; }\n");
  const CompileRecord record = compare(one_arch, "unit.cu", "runner");
  EXPECT_EQ(steps_from(record, "cicc", StepSource::fingerprint), 1);
  EXPECT_EQ(ran(record, "fingerprint"), 2) << "the edited text's and the baseline's";
}

TEST_F(Edits, AnAssertInTheStyleOfNewGlibcKeepsItsOwnLine) {
  always_fingerprint();
  box.write("unit.cu", R"(#include <cassert>
#define CHECK(x) \
  ((x) ? void() : __assert_fail(#x, __builtin_FILE (), __builtin_LINE (), __PRETTY_FUNCTION__))
__global__ void check(int* x) { CHECK(*x > 0); }
int after(int x) { return x; }
)");
  compile();
  box.edit("unit.cu", "int after", "// Below the assert.\nint after");
  EXPECT_EQ(steps_run(compare()), "");
  box.edit("unit.cu", "__global__", "// Above it.\n__global__");
  EXPECT_EQ(ran(compare(), "ptxas"), 1);
}

TEST_F(Edits, ArchsAreAddedAndTrimmedWithoutCompilingTheOthers) {
  compile("-std=c++14 -gencode arch=compute_90,code=sm_90");
  const CompileRecord added = compare(two_archs);
  EXPECT_EQ(ran(added, "cicc"), 1);
  EXPECT_EQ(ran(added, "ptxas"), 1);
  EXPECT_EQ(reused(added, "ptxas"), 1);

  for (const std::string arch : {"80", "90"}) {
    box.environment.set("NVCC_LITE_ARCHS", arch);
    const CompileRecord trimmed = compile(two_archs);
    EXPECT_EQ(steps_run(trimmed), "");
    EXPECT_EQ(ran(trimmed, "preprocess"), 0);
    EXPECT_EQ(trimmed.archs, Words{"sm_" + arch});
  }
}

TEST_F(Edits, AHostWarningIsReusedUntilALineThatItQuotesChanges) {
  const std::string lax =
      "// Far above.\nint lax(int a, unsigned b) { return a < b; } // Beside.\n";
  const std::string flags = one_arch + " -Xcompiler -Wextra";
  box.write("unit.cu", std::string(unit) + lax);
  compile(flags);
  box.edit("unit.cu", "Far above", "Reworded");
  EXPECT_EQ(steps_run(compare(flags)), "");
  box.edit("unit.cu", "Beside", "Quoted");
  EXPECT_EQ(steps_run(compare(flags)), "host");
  EXPECT_THAT(box.read("ours/diagnostics"), HasSubstr("// Quoted."));
}

TEST_F(Edits, AHostWarningBesideAFingerprintCostsNoSecondCompile) {
  always_fingerprint();
  const std::string flags = one_arch + " -Xcompiler -Wextra";
  box.write("unit.cu", std::string(unit) + "int lax(int a, unsigned b) { return a < b; }\n");
  compile(flags);
  box.edit("unit.cu", "namespace", "int added;\nnamespace");
  EXPECT_EQ(steps_run(compare(flags)), "cudafe++ host");
}

TEST_F(Edits, AHostWarningInTheStubHasItsRealLineBesideAFingerprint) {
  always_fingerprint();
  const std::string flags = one_arch + " -Xcompiler -Wpedantic";
  box.write("unit.cu", "int host = 1;\n\n__global__ void kernel(int* p) { *p = 1; }\n");
  compile(flags);
  box.edit("unit.cu", "host = 1;", "host = 2;\n");
  EXPECT_EQ(steps_from(compare(flags), "cicc", StepSource::fingerprint), 1);
  EXPECT_THAT(box.read("ours/diagnostics"), HasSubstr("line directive"));
}

TEST_F(Edits, ALineTableHasTheSizeAndTimeOfAnEditedFile) {
  const std::string flags = one_arch + " -lineinfo -include other.h";
  const std::string name = "sub/unit.cu";
  box.must("mkdir sub");
  box.write(name, "__global__ void kernel(int* out) { *out = 1; }\nint host() { return 1; }\n");
  box.write("other.h", "");
  compare(flags, name);
  box.edit(name, "return 1;", "return 1000;");
  compare(flags, name);
  EXPECT_EQ(reused(box.last(), "ptxas"), 1);
  box.edit(name, "return 1000;", "return 1000;" + std::string(100, ' '));
  compare(flags, name);
  EXPECT_EQ(ran(box.last(), "ptxas"), 1) << "the size takes a second byte";

  box.write("other.h", "int unused();\n");
  compare(flags, name);
  EXPECT_EQ(reused(box.last(), "ptxas"), 1);

  const std::string escaped = "gr\u00fcn/unit.cu";
  box.must("mkdir gr\u00fcn");
  box.write(escaped, box.read(name));
  compare(flags, escaped);
  box.edit(escaped, "return 1000;", "return 1;");
  compare(flags, escaped);
  EXPECT_EQ(reused(box.last(), "ptxas"), 1);
}

TEST_F(Edits, ALineTableFollowsAFileThatOnlyALineDirectiveNames) {
  const std::string flags = one_arch + " -lineinfo";
  box.write("unit.cu", "#line 1 \"unit.in\"\n__global__ void kernel(int* out) { *out = 1; }\n");
  compare(flags);
  for (const char* change : {"echo first >unit.in", "echo second >>unit.in", "rm unit.in"}) {
    SCOPED_TRACE(change);
    box.must(change);
    compare(flags);
  }
  EXPECT_EQ(box.last().outcome, Outcome::hit);
}

TEST_F(Edits, ALineTableHasTheTimeOfATouchedFileAndRunsNoCompileStep) {
  const std::string flags = one_arch + " -lineinfo";
  compile(flags);
  box.must("touch -d 2020-01-01 unit.cu");
  const CompileRecord touched = compare(flags);
  EXPECT_EQ(steps_run(touched), "");
  EXPECT_EQ(ran(touched, "preprocess"), 0);
  EXPECT_EQ(compile(flags).outcome, Outcome::hit);
}

TEST_F(Edits, TheFingerprintServesLineAndDebugInformationWhileNoDeviceCodeMoves) {
  always_fingerprint();
  for (const std::string flag : {" -lineinfo", " -G"}) {
    const auto verified = [&] {
      box.must(join({"NVCC_LITE_VERIFY=1 nvcc-lite nvcc", one_arch, flag, "-c unit.cu"}, " "));
      CompileRecord record = box.last();
      EXPECT_TRUE(record.verified && !record.bypass) << flag << record.detail;
      return steps_from(record, "cicc", StepSource::fingerprint);
    };
    box.write("unit.cu", unit);
    compile(one_arch + flag);
    box.edit("unit.cu", "32>>>", "64>>>");
    EXPECT_EQ(verified(), 1) << flag;
    box.edit("unit.cu", "namespace", "\nnamespace");
    EXPECT_EQ(verified(), 0) << flag;
  }
}

class Checkouts : public Edits {
protected:
  // As CMake does it: from a build folder, with absolute paths.
  CompileRecord build(const std::string& checkout, const std::string& flags = "",
                      bool against_nvcc = false) {
    box.write(checkout + "/include/unit.h", header);
    box.write(checkout + "/src/unit.cu", source);
    box.must("mkdir -p " + checkout + "/build");
    const std::string all = one_arch + " -I" + box.path(checkout + "/include ") + flags;
    const std::string file = box.path(checkout + "/src/unit.cu");
    if (against_nvcc) {
      return compare(all, file, checkout + "/build");
    }
    box.must("cd " + checkout + "/build && nvcc-lite nvcc " + all + " -c " + file + " -o ours.o");
    return box.last();
  }

  std::string source{unit};
};

TEST_F(Checkouts, ASecondOneHitsUnlessItsPathShows) {
  build("first");
  EXPECT_EQ(build("second", "", true).outcome, Outcome::hit);

  source = replace_all(source, "\"unit\"", "__FILE__");
  build("first");
  EXPECT_EQ(ran(build("second", "", true), "ptxas"), 0);
  EXPECT_THAT(box.read("second/build/ours.o"), HasSubstr(box.path("second/src/unit.cu")));
}

TEST_F(Checkouts, DebugInformationNamesItsOwnAndSharesTheDeviceSteps) {
  build("first", "-g");
  const CompileRecord second = build("second", "-g", true);
  EXPECT_EQ(ran(second, "cicc") + ran(second, "ptxas"), 0);
  EXPECT_EQ(ran(second, "host"), 1);
  EXPECT_FALSE(contains(box.read("second/build/ours.o"), box.path("first")));
}

TEST_F(Checkouts, LineInformationNamesItsOwnAndSharesCicc) {
  source += "__global__ void lax() { int unused; }\n";
  build("first", "-lineinfo");
  const CompileRecord second = build("second", "-lineinfo", true);
  EXPECT_EQ(steps_run(second), "ptxas");
  EXPECT_THAT(box.read("second/build/ours/diagnostics"), HasSubstr(box.path("second/src/unit.cu")));
}

TEST_F(Checkouts, AnErrorInDeviceCodeUnderLineInformationTakesOneRunOfCicc) {
  const std::string error = "#ifdef __CUDA_ARCH__\nint f(bool b) { return mistyped; }\n#endif\n";
  box.write("include/unit.h", std::string(header) + error);
  box.write("src/unit.cu", source + replace_all(error, "bool", "long"));
  // Relocatable code keeps its own name in cicc's arguments.
  for (const char* flags : {" -Iinclude -lineinfo", " -Iinclude -lineinfo -rdc=true"}) {
    const Comparison result = compare_with_nvcc(box, one_arch + flags, "src/unit.cu");
    EXPECT_THAT(result.diagnostics, HasSubstr("2 errors detected"));
    EXPECT_EQ(result.difference, "") << flags;
    EXPECT_EQ(ran(box.last(), "cicc"), 1) << flags;
  }
}

TEST_F(Checkouts, LineInformationFindsTheFingerprintWhereHostCodeHoldsThePath) {
  always_fingerprint();
  source = replace_all(source, "\"unit\"", "__FILE__");
  build("first", "-lineinfo");
  EXPECT_EQ(steps_from(build("second", "-lineinfo", true), "cicc", StepSource::fingerprint), 1);
}

TEST_F(Checkouts, LineInformationSpellsRelativeNamesAndALinkedFolderAsNvccDoes) {
  box.must("mkdir -p real/sub && cp unit.* real && ln -s real linked");
  for (const char* folder : {"real/sub", "linked/sub"}) {
    for (const char* flags : {"-lineinfo -g -c", "-lineinfo -dc", "-G -c", "-lineinfo -ptx"}) {
      box.must(join({"cd", folder, "&& NVCC_LITE_VERIFY=1 nvcc-lite nvcc", one_arch, flags,
                     "./..//unit.cu -o unit.o"},
                    " "));
      const CompileRecord record = box.last();
      EXPECT_TRUE(record.verified && !record.bypass) << folder << flags << record.detail;
    }
    EXPECT_THAT(box.read("real/sub/unit.o"), HasSubstr(box.path(folder) + "/./..//unit.cu"));
  }
}

TEST_F(Checkouts, AHostPrefixMapDoesNotHideTheFolderFromLineInformation) {
  box.must("mkdir first second && cp unit.* first && cp unit.* second");
  const std::string flags = one_arch + " -lineinfo -Xcompiler -fdebug-prefix-map=$PWD=.";
  box.must("cd first && nvcc-lite nvcc " + flags + " -c unit.cu");
  compare(flags, "unit.cu", "second");
}

TEST_F(Checkouts, BaseDirTradesThePathsForAWholeHit) {
  box.environment.set("NVCC_LITE_BASE_DIR", box.work());
  source = replace_all(source, "\"unit\"", "__FILE__");
  build("first", "-g");
  EXPECT_EQ(build("second", "-g").outcome, Outcome::hit);
  EXPECT_TRUE(contains(box.read("second/build/ours.o"), "../src/unit.cu"));
}

class KernelFree : public Edits {
protected:
  CompileRecord compile_text(std::string_view text, const std::string& flags = one_arch) {
    box.write("unit.cu", text);
    return compile(flags);
  }

  std::string program_output() { return box.must("nvcc ours.o -o program && ./program").out; }
  bool has_fatbin() { return contains(box.read("ours.o"), ".nv_fatbin"); }
};

TEST_F(KernelFree, HostCodeRunsNoDeviceCompiler) {
  const CompileRecord record = compile_text(R"(#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cstdio>
int main() {
#ifdef __CUDACC__
  std::printf("%g %s", __half2float(__float2half(1.5f)), cudaGetErrorName(cudaSuccess));
#endif
})",
                                            two_archs);
  EXPECT_EQ(record.route, Route::host_direct) << record.route_reason;
  EXPECT_EQ(steps_run(record), "cudafe++ host");
  EXPECT_EQ(program_output(), "1.5 cudaSuccess");

  box.edit("unit.cu", "int main", "// A comment.\nint main");
  EXPECT_EQ(steps_run(compile(two_archs)), "");
}

TEST_F(KernelFree, WhatOnlyNvccProvidesIsThere) {
  for (const std::string_view text : {R"(#include <cstdio>
int main(int count, char**) { std::printf("%g", rsqrt(count * 4.0)); })",
                                      R"(#include <cstdio>
struct Base { virtual __device__ int f() { return 1; } virtual double g() { return 0.5; } };
int main() { std::printf("%g", (new Base)->g()); })",
                                      R"(#include <cstdio>
inline __host__ __device__ double (half_of)(int x) { return x / 2.0; }
int main(int count, char**) { std::printf("%g", half_of(count)); })"}) {
    const CompileRecord record = compile_text(text);
    EXPECT_EQ(record.route, contains(text, "__device__") ? Route::full : Route::host_direct)
        << text;
    EXPECT_EQ(program_output(), "0.5");
  }
}

TEST_F(KernelFree, ItsDepfileListsWhatOnlyADevicePassReads) {
  box.write("device.h", "");
  box.write("unit.cu",
            "#ifdef __CUDA_ARCH__\n#include \"device.h\"\n#endif\nint answer() { return 42; }\n");
  EXPECT_EQ(compile(one_arch + " -MD -MT t").route, Route::host_direct);
  box.must("nvcc " + one_arch + " -MD -MT t -c unit.cu -o plain.o && cmp ours.d plain.d");
}

TEST_F(KernelFree, AKernelThatOneDevicePassSeesIsKept) {
  box.write("unit.cu", R"(int answer() { return 42; }
#if __CUDA_ARCH__ == 800
__global__ void only_for_80(int* out) { *out = 1; }
#endif
)");
  const CompileRecord record = compare(two_archs);
  EXPECT_EQ(record.route, Route::full);
  EXPECT_THAT(record.route_reason, HasSubstr("unit.cu:3"));
}

TEST_F(KernelFree, KeepsNvccsErrorsAndWarnings) {
  for (const char* text :
       {"int host(); __device__ int f() { return host(); }",
        "__device__ int f() { int unused; return 1; }", "int f() { int unused; return 1; }",
        "#ifdef __CUDA_ARCH__\nint f() { return undeclared; }\n#endif",
        "#define JOIN(a, b) a##b\n#if JOIN(__CUDA_, ARCH__) == 800\n#error old\n#endif"}) {
    box.write("unit.cu", std::string(text) + '\n');
    const std::string call = "nvcc -Werror all-warnings -c unit.cu " + two_archs;
    const Ran plain = box.run(call);
    const Ran ours = box.run("nvcc-lite " + call);
    EXPECT_NE(plain.status, 0) << text;
    EXPECT_EQ(ours.status, plain.status) << text;
    EXPECT_EQ(ours.err, plain.err) << text;
  }
}

TEST_F(KernelFree, KeepsDeviceVariablesAndTheBytesOfLiterals) {
  box.write("unit.cu", "int host;\n__device__ int f(int), table = 1;\n");
  EXPECT_EQ(compare().route, Route::full);
  EXPECT_EQ(
      compile_text("#include <cstdio>\nint main() { std::printf(\"%zu\", sizeof(\"\\u00e9\")); }\n",
                   one_arch + " -Xcompiler -fexec-charset=ISO-8859-1")
          .route,
      Route::host_direct);
  EXPECT_EQ(program_output(), "3");
}

TEST_F(Edits, AWarningThatOnlyTheSourceGetsIsNotHiddenByEqualTokens) {
  box.write("unit.h", "static int unused = 1;\n");
  box.write("unit.cu", "__global__ void k() {}\n#include \"unit.h\"\n");
  compile(one_arch + " -Werror all-warnings");
  box.edit("unit.cu", "#include \"unit.h\"", "static int unused = 1;");
  const Comparison result = compare_with_nvcc(box, one_arch + " -Werror all-warnings");
  EXPECT_NE(result.status, 0);
  EXPECT_EQ(result.difference, "");
}

TEST_F(Edits, AHitKeepsItsStepsFromEviction) {
  compile();
  box.must("nvcc-lite stop && find $NVCC_LITE_DIR -type f -exec touch -d '30 days ago' {} +");
  EXPECT_EQ(compile().outcome, Outcome::hit);
  box.must("nvcc-lite cleanup --older-than 7d");
  box.edit("unit.cu", "namespace", "// A comment.\nnamespace");
  EXPECT_EQ(steps_run(compile()), "");
}

TEST_F(KernelFree, TheSettingTurnsTheRouteOff) {
  EXPECT_EQ(compile_text("int answer() { return 42; }\n").route, Route::host_direct);
  EXPECT_FALSE(has_fatbin());
  box.environment.set("NVCC_LITE_HOST_ROUTE", "false");
  EXPECT_EQ(compare().route, Route::full);
  EXPECT_TRUE(has_fatbin());
}

} // namespace
} // namespace nvcc_lite::testing
