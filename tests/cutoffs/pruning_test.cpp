// Pruning with the real tools: what it saves, and that nothing of nvcc's result is lost.
#include "compilers/nvcc/verify/host_code.h"
#include "tests/cutoffs/comparison.h"

namespace nvcc_lite::testing {
namespace {

const std::string two_archs =
    "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";

class Pruning : public ::testing::Test {
protected:
  Pruning() {
    box.write("unit.h", "void fail(const char*, int);\n#define CHECK(x) if (!(x)) fail(__FILE__, "
                        "__LINE__)\n// More.\n");
    box.write("unit.cu", "#include \"unit.h\"\n__global__ void k(int* p) { *p = 1; }\nvoid "
                         "launch(int* p) { CHECK(p); k<<<1, 1>>>(p); }\n");
  }

  void add(const std::string& code) { box.edit("unit.h", "// More.", code + "\n// More."); }

  CompileRecord compile(const std::string& arguments = "-arch=sm_80 unit.cu") {
    box.must("nvcc-lite nvcc -c -o ours.o " + arguments);
    return box.last();
  }

  Comparison compare(const std::string& flags = "-arch=sm_80") {
    Comparison result = compare_with_nvcc(box, flags);
    EXPECT_EQ(result.difference, "");
    return result;
  }

  Sandbox box;
};

TEST_F(Pruning, KeepsWhatAUsingDeclarationOrAThreeWayComparisonNeeds) {
  add(R"(#include <compare>
namespace units { constexpr int operator""_km(unsigned long long x) { return 1000 * x; } }
using units::operator""_km;
struct Length { double value; auto operator<=>(const Length&) const = default; };
bool shorter(Length a, Length b) { return a < b; })");
  compare("-arch=sm_80 -std=c++20");
  EXPECT_EQ(box.last().unpruned, Words());
}

TEST_F(Pruning, ChecksPlainCodeBesideAClassWhoseLaterMemberNeedsATemplate) {
  add(R"(template <class T> T same(T x) { return x; }
struct Real { Real(float x) : value(round(x)) {} static float round(float x) { return same(x); } float value; };
inline float half_of(float x) { return x / 2; }
inline float half_of(Real x) { return x.value / 2; })");
  compile();
  add("inline float third_of(float x) { return x / 3; }\n"
      "inline float third_of(Real x) { return x.value / 3; }");
  compile();
  box.edit("unit.h", "return x / 3;", "return x / 3.0F;");
  compare();
  EXPECT_EQ(box.last().unpruned, Words());
}

TEST_F(Pruning, ChecksPlainCodeBesideUsingDeclarationsOfOperators) {
  add("namespace ops { template <class T> T operator+(T* a, T b) { return b; } }\n"
      "using ops::operator+;");
  compile();
  add("inline int twice(int x) { return 2 * x; }");
  compare();
  EXPECT_EQ(box.last().unpruned, Words());
  EXPECT_EQ(ran(box.last(), "cicc"), 0);
}

TEST_F(Pruning, ChecksAHeaderBesideALaterLibraryThatNeedsLaterStandardHeaders) {
  add("template <class T> T pick(T x) { return x; }\ninline int unused() { return pick(1); }");
  box.must("mkdir library");
  box.write("library/late.h",
            "#include <vector>\ntemplate <class T> T pick(std::vector<T> x) { return x[0]; }\n");
  box.write("unit.cu", box.read("unit.cu") + "#include <late.h>\n");
  compare("-arch=sm_80 -isystem library");
  EXPECT_EQ(box.last().unpruned, Words());
}

TEST_F(Pruning, UnusedCodeKeepsItsPlaceInTheOrderOfDeviceFunctions) {
  const std::string clean = box.read("unit.h");
  box.edit("unit.cu", "*p = 1;", "*p = f(*p) + g(p[1]);");
  for (const auto& [head, body] : std::vector<std::pair<std::string, std::string>>{
           {"__noinline__", "return x * N;"},
           {"", "printf(N == 1 ? \"one\" : \"two\"); return x;"},
           {"", "static const T table[4] = {N, 2, 3, 9}; return table[x & 3];"}}) {
    const std::string code = R"(#include <cstdio>
template <class T, int N = 1> __host__ __device__ HEAD T f(T x) { BODY }
template <class T, int N = 2> __host__ __device__ HEAD T g(T x) { BODY }
inline __device__ int idle() { return g(1); }
)";
    box.write("unit.h", clean + replace_all(replace_all(code, "HEAD", head), "BODY", body));
    compare();
    EXPECT_EQ(box.last().unpruned, Words()) << body;
  }
}

TEST_F(Pruning, AUsedHostBodyKeepsItsPlaceInTheOrderOfDeviceFunctions) {
  add(R"(template <class T> __host__ __device__ __noinline__ T f(T x) { return x * 3; }
template <class T> __host__ __device__ __noinline__ T g(T x) { return x * 5; }
int first() { return g(1); })");
  box.edit("unit.cu", "*p = 1;", "*p = f(*p) + g(p[1]);");
  compare();
  EXPECT_EQ(box.last().unpruned, Words());
}

TEST_F(Pruning, RelocatableCodeKeepsTheStaticVariablesOfUnusedFunctions) {
  add(R"(inline __device__ int plain() { static int first; return ++first; }
template <class T> __host__ __device__ T table(T x) { static const T second[2] = {1, 2}; return second[x]; }
inline int asks() { return table(1); }
template <class T> struct Counted { __host__ __device__ Counted() { static T third; ++third; } };
inline void makes() { Counted<int>(); })");
  box.environment.set("NVCC_LITE_VERIFY", "1");
  EXPECT_EQ(compile("-arch=sm_80 -dc unit.cu").outcome, Outcome::miss);
  EXPECT_TRUE(box.last().verified);
  EXPECT_THAT(box.must("cuobjdump -elf ours.o").out,
              ::testing::AllOf(HasSubstr("first"), HasSubstr("second"), HasSubstr("third")));
}

TEST_F(Pruning, KnowsTheToolkitsHeadersUnderAnyName) {
  box.must(
      R"sh(ln -s "$(nvcc -E unit.cu | sed -n 's,^# 1 "\(.*\)/cuda_runtime.h".*,\1,p' | head -n 1)" headers)sh");
  box.write("host.cu",
            "#include <cuda_runtime.h>\nint wait() { return cudaDeviceSynchronize(); }\n");
  for (const std::string flag : {"-I$PWD/headers", "-isystem $PWD/headers/"}) {
    compare("-arch=sm_80 " + flag);
    EXPECT_EQ(compile("-arch=sm_80 host.cu " + flag).route, Route::host_direct) << flag;
  }
}

TEST_F(Pruning, VerifyAgreesOnAUnitThatHasOnlyAnInitializer) {
  box.write("unit.cu", "int next();\nstatic int first = next();\n"
                       "template <class T> __global__ void k(T*) {}\n"
                       "template __global__ void k(int*);\n");
  box.environment.set("NVCC_LITE_VERIFY", "1");
  EXPECT_EQ(compile().outcome, Outcome::miss);
  EXPECT_TRUE(box.last().verified);
}

TEST_F(Pruning, AnUnusedHelperIsCheckedOnceForAllUnitsAndArchs) {
  box.write("other.cu", "#include \"unit.h\"\n__global__ void other() {}\n");
  compile(two_archs + " other.cu");
  const CompileRecord first = compile(two_archs + " unit.cu");
  EXPECT_LT(first.kept_tokens * 2, first.tokens);
  const std::string cold = box.read("ours.o");

  add("inline __host__ __device__ int helper(int x) { return x + 1; }");
  const CompileRecord warm = compile(two_archs + " unit.cu");
  EXPECT_EQ(warm.outcome, Outcome::steps_hit);
  EXPECT_EQ(ran(warm, "check"), 3) << "cicc for one arch, cudafe++ and the host compiler";
  EXPECT_TRUE(box.read("ours.o") == cold);
  EXPECT_EQ(ran(compile(two_archs + " other.cu"), "check"), 0);

  box.must("nvcc-lite clear");
  compile(two_archs + " unit.cu");
  EXPECT_TRUE(box.read("ours.o") == cold) << "whatever the cache held";
}

TEST_F(Pruning, WhatOneUnitCompiledSilentlyAnotherDropsUnchecked) {
  add("inline int quiet(int x) { return x; }");
  box.write("noisy.h", "inline int noisy() { int idle; return 1; }\n");
  box.write("user.cu", "#include \"unit.h\"\n#include \"noisy.h\"\n__global__ void g() {}\n"
                       "int f() { CHECK(0); return quiet(1) + noisy(); }\n");
  compile("-arch=sm_80 user.cu");
  EXPECT_EQ(ran(compile(), "check"), 0);

  add("#include \"noisy.h\"");
  compare();
  EXPECT_THAT(box.must("nvcc-lite nvcc -arch=sm_80 -c unit.cu").err, HasSubstr("idle"));
}

TEST_F(Pruning, UnusedCodeKeepsItsErrorsAndWarnings) {
  compile();
  const std::string clean = box.read("unit.h");
  for (const auto& [code, flags, fails] : std::vector<std::tuple<std::string, std::string, bool>>{
           {"inline int idle() { return undeclared; }", "", true},
           {"inline __device__ int idle() {\n#ifdef __CUDA_ARCH__\n  undeclared();\n#endif\n  "
            "return 1;\n}",
            "", true},
           {"inline __device__ int idle() { int unused; return 1; }", "", false},
           {"inline bool idle(int a, unsigned b) { return a < b; }", " -Xcompiler -Wall,-Werror",
            true}}) {
    box.write("unit.h", clean + code + '\n');
    const Comparison result = compare("-arch=sm_80" + flags);
    EXPECT_EQ(result.status != 0, fails) << code;
    EXPECT_NE(result.diagnostics, "") << code;
  }
  EXPECT_EQ(box.counters().get("pruning_fallbacks"), 0) << "a declaration with a warning is kept";
}

TEST_F(Pruning, AHeadersStaticFunctionsKeepTheirWarningsAndLeaveNoTrace) {
  add(R"(#include <cstdio>
static int idle() { return 1; }
static int helper() { return 2; }
inline int user() { return helper(); }
static __device__ void say() { static __shared__ int n; printf("unused %d", n); }
__global__ void speak() { printf("used"); })");
  for (const std::string flags :
       {"-O2", "-O0", "-O2 -dc", "-O2 -Xcompiler -fno-toplevel-reorder", "-O2 -Xcompiler -Wall",
        "-O2 -Xcompiler -Wall,-Wno-unused-function",
        "-O2 -Xcompiler -Wno-unused-function,-Werror=unused-function"}) {
    SCOPED_TRACE(flags);
    compare("-arch=sm_80 " + flags);
  }
}

TEST_F(Pruning, ATypoIsReportedAfterOneRunOfTheFrontEnd) {
  compile();
  const std::string clean = box.read("unit.cu");
  for (const char* slip : {"CHECK(q);", "CHECK(p)"}) {
    box.write("unit.cu", replace_all(clean, "CHECK(p);", slip));
    EXPECT_NE(compare().status, 0);
    EXPECT_EQ(ran(box.last(), "cudafe++"), 1) << slip;
  }
}

TEST_F(Pruning, AnEditToUsedCodeCanBreakUnusedCode) {
  add("inline int used(int x = 0) { return x; }\ninline int idle() { return used(1); }");
  box.edit("unit.cu", "CHECK(p)", "CHECK(used())");
  compile();
  box.edit("unit.h", "int x = 0) { return x", ") { return 0");
  EXPECT_NE(compare().status, 0);
}

TEST_F(Pruning, AnEditAroundUnusedCodeCanBreakIt) {
  const std::string clean = box.read("unit.h");
  for (const auto& [code, from, to] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"#pragma pack(push, 1)\nstruct Wire { char c; int i; };\n#pragma pack(pop)\n"
            "static_assert(sizeof(Wire) == 5);",
            "push, 1", "push, 2"},
           {"class S { public: int f() const { return 1; } private: int x; };\n"
            "inline int g(const S& s) { return s.f(); }",
            "int f() const { return 1; } private:", "private: int f() const { return 1; }"},
           {"typedef float real;\n// Again.", "// Again.", "typedef double real;"},
           {"inline int limit() { return 1; }\n// Again.", "// Again.", "int limit = 2;"},
           {"inline int limit() { return 1; }\n// Again.", "// Again.",
            "namespace limit { int n; }"},
           {"// Again.", "// Again.", "int y1 = 2;"},
           {"// Before.\n#include <cuda_fp16.h>\ninline __device__ __half twice(__half x) { return "
            "x + x; }",
            "// Before.", "#define __CUDA_NO_HALF_OPERATORS__"}}) {
    box.write("unit.h", clean + code + '\n');
    compile();
    box.edit("unit.h", from, to);
    EXPECT_NE(compare().status, 0) << to;
  }
}

TEST_F(Pruning, AMacroOfTheSystemsHeadersCanBreakUnusedCode) {
  add("#include <string>\nstatic_assert(sizeof(std::string) > sizeof(void*));");
  compile();
  EXPECT_NE(compare("-arch=sm_80 -D_GLIBCXX_USE_CXX11_ABI=0").status, 0);
}

TEST_F(Pruning, AParameterStillShadowsAnUnusedConstant) {
  add("constexpr int width = 4;\nvoid ignore(int width) {}");
  EXPECT_THAT(compare("-arch=sm_80 -O2 -Xcompiler -Wshadow").diagnostics, HasSubstr("shadows"));
}

TEST_F(Pruning, DevicePassesLeaveOutALibrarysHostBodiesUnlessTheyInstantiateAKernel) {
  box.must("mkdir library");
  const std::string library = R"(template <int N> __global__ void fill(int* p) { *p = N; }
inline int number() { return 1; }
inline decltype(auto) deduced() { return 1L; }
__device__ decltype(deduced()) wide;
inline __attribute__((always_inline)) int count() { return number(); }
struct Filler { Filler(int* p) { fill<1><<<1, 1>>>(p); } virtual int size() { return count(); } };
#pragma nv_exec_check_disable
template <class T> __host__ __device__ int either(T x) { return x + count(); }
)";
  box.write("library/library.h", library);
  add("#include <library.h>\nint use(int* p) { return Filler(p).size(); }\n"
      "__global__ void calls_host_code(int* p) { *p = either(*p); }");
  const std::string flags = "-arch=sm_80 -isystem library";
  compare(flags);
  box.edit("library/library.h", "return 1;", "return 2;");
  compare(flags);
  EXPECT_EQ(box.last().unpruned, Words());
  EXPECT_EQ(ran(box.last(), "cicc") + ran(box.last(), "fingerprint"), 0);
  box.edit("library/library.h", "fill<1>", "fill<2>");
  compare(flags);
}

TEST_F(Pruning, AnEditInAHeadersHostFunctionIsCheckedOnceForAllArchs) {
  add("inline int blocks(int n) { return n / 2; }\nint outer(int n) { return blocks(n); }");
  compile(two_archs + " unit.cu");
  box.edit("unit.h", "n / 2", "n / 4");
  compare(two_archs);
  EXPECT_EQ(ran(box.last(), "cicc") + ran(box.last(), "fingerprint"), 0);
  EXPECT_EQ(ran(box.last(), "check"), 1);

  box.edit("unit.h", "return n / 4;", "int idle; return n;");
  EXPECT_THAT(compare(two_archs).diagnostics, HasSubstr("idle"));
  box.edit("unit.h", "int idle;", "\n#if __CUDA_ARCH__ == 900\nundeclared();\n#endif\n");
  EXPECT_NE(compare(two_archs).status, 0);
}

TEST_F(Pruning, AnEditInAHostBodyRunsOnlyTheFrontEndUnlessItInstantiatesOtherCode) {
  add(R"(template <int N> __global__ void fill(int* p);
struct Other { __device__ void start(); };
void start(int* p, int n) { const int size = 1; if (n < 100) fill<size><<<1, 1>>>(p); }
template <class... T> __device__ int sum(T... terms) { return (terms + ...); }
template <int N> __global__ void fill(int* p) {
#pragma unroll 2
  for (int i = 0; i < *p; ++i) p[i] += sum(N, i);
})");
  compile(two_archs + " unit.cu");
  box.edit("unit.h", "n < 100", "n\n< 200");
  compare(two_archs);
  EXPECT_EQ(ran(box.last(), "fingerprint"), 2);
  EXPECT_EQ(ran(box.last(), "cicc") + ran(box.last(), "ptxas"), 0);
  for (const auto& [from, to] : {std::pair("size = 1", "size = 2"), {"unroll 2", "unroll 3"}}) {
    box.edit("unit.h", from, to);
    compare(two_archs);
    EXPECT_EQ(ran(box.last(), "cicc"), 2) << to;
    EXPECT_LE(ran(box.last(), "fingerprint"), 1) << to;
  }
}

TEST_F(Pruning, PlacesInHostCodeRunNoDeviceStep) {
  compile("-arch=sm_80 $PWD/unit.cu");
  box.must("mkdir other && cp unit.h other && (echo; cat unit.cu) >other/unit.cu");
  EXPECT_EQ(compare_with_nvcc(box, "-arch=sm_80", box.path("other/unit.cu"), "other").difference,
            "");
  const CompileRecord record = box.last();
  EXPECT_EQ(ran(record, "cicc") + ran(record, "fingerprint") + ran(record, "ptxas"), 0);
  EXPECT_THAT(box.read("other/ours.o"), HasSubstr(box.path("other/unit.cu")));
}

TEST_F(Pruning, APlaceAsALibrarysDefaultArgumentCountsOnlyWhereDeviceCodeMayGetIt) {
  box.must("mkdir library");
  box.write("library/place.h", "constexpr int here(int line = __builtin_LINE(), "
                               "const char* file = __builtin_FILE()) { return line + !file; }\n");
  add("#include <place.h>\ntemplate <int N> __global__ void at(int* p) { *p = N; }");
  const std::string flags = "-arch=sm_80 --expt-relaxed-constexpr -isystem library";
  const std::string clean = box.read("unit.cu");
  for (const auto& [code, device_steps] : std::vector<std::pair<std::string, int>>{
           {"int on_host() { return here(); }", 0},
           {"__global__ void on_device(int* p) { *p = here(); }", 1},
           {"__device__ int variable = here();", 1},
           {"void as_constant() { at<here()><<<1, 1>>>(nullptr); }", 1}}) {
    box.write("unit.cu", clean + code + '\n');
    compare(flags);
    box.edit("unit.cu", code, '\n' + code);
    compare(flags);
    EXPECT_EQ(ran(box.last(), "ptxas"), device_steps) << code;
    EXPECT_EQ(ran(box.last(), "cicc") > 0, device_steps > 0) << code;
  }
}

TEST_F(Pruning, PlacesInAHeadersUnusedAndSpecialFunctionsRunNoDeviceStep) {
  add(R"(static __device__ void stop(int line) { __nanosleep(line); (void)(stop); }
static inline __device__ void unused() { stop(__LINE__); }
struct Guard { Guard() { CHECK(ok); } virtual ~Guard() { CHECK(ok); } bool ok = true; };
void guard() { Guard guard; })");
  compile();
  box.edit("unit.h", "static __device__", "\nstatic __device__");
  compare();
  EXPECT_EQ(box.last().unpruned, Words());
  EXPECT_EQ(ran(box.last(), "cicc"), 0);
}

TEST_F(Pruning, AMovedLineInUnusedCodeIsCheckedAgainOnlyIfItGetsWider) {
  add("void report(const char*, unsigned char);\n"
      "inline void unused() { report(__FILE__, __LINE__); }");
  const std::string flags = "-arch=sm_80 -Xcompiler -Woverflow";
  compile(flags + " unit.cu");
  box.edit("unit.h", "void report", "\nvoid report");
  EXPECT_EQ(ran(compile(flags + " unit.cu"), "check"), 0);
  box.edit("unit.h", "void report", std::string(300, '\n') + "void report");
  compare(flags);
  EXPECT_THAT(box.must("nvcc-lite nvcc -c unit.cu " + flags).err, HasSubstr("warning"));
}

TEST_F(Pruning, ASideThatFailsRunsAgainOnTheWholeTextAlone) {
  // Only the device passes make this a device variable, which the stub then names.
  add("#ifdef __CUDA_ARCH__\n__device__\n#endif\nconstexpr int registered = 7;");
  EXPECT_EQ(compare("-arch=sm_80 -O2").status, 0);
  const CompileRecord record = box.last();
  EXPECT_THAT(record.unpruned, ::testing::ElementsAre("host rejects the pruned text"));
  EXPECT_EQ(ran(record, "cicc"), 1);
  EXPECT_THAT(box.must("nvcc-lite explain").out, HasSubstr("Unpruned"));
}

TEST_F(Pruning, ExplainNamesTheChangedDeclarationAndTheKeys) {
  compile();
  box.edit("unit.cu", "CHECK(p)", "CHECK(!p)");
  compile();
  const std::string said = box.must("nvcc-lite explain --keys unit.cu").out;
  EXPECT_THAT(said, ::testing::ContainsRegex("Changed +launch\n +Pruned +kept [0-9]+%"));
  EXPECT_THAT(said,
              ::testing::ContainsRegex("Key of cicc sm_80\n +step +3\n +tool +[0-9a-f]{32}\n"));
  box.environment.set("NVCC_LITE_PRUNING", "false");
  compare();
  EXPECT_EQ(box.last().tokens, 0U);
}

TEST(Verify, NoticesADefinitionThatIsLost) {
  const Sandbox box;
  box.write("u.cpp", "template <class T> T f(T x) BODY\nint g() { return f(1); }\n");
  box.must("g++ -c u.cpp '-DBODY={ return x; }' -o whole.o && g++ -c u.cpp '-DBODY=;' -o lost.o");
  EXPECT_EQ(find_lost_definition(box.read("whole.o"), box.read("whole.o")), std::nullopt);
  EXPECT_THAT(find_lost_definition(box.read("lost.o"), box.read("whole.o")).value_or(""),
              HasSubstr("_Z1fIiET_S0_ is missing"));
}

} // namespace
} // namespace nvcc_lite::testing
