// Code that acts without being named, and real libraries, each compared with plain nvcc's object.
#include "compilers/nvcc/verify/objects.h"
#include "tests/cutoffs/comparison.h"

namespace nvcc_lite::testing {
namespace {

constexpr std::string_view unnamed_header = R"(inline int registered;
template <class T> inline const bool is_registered = ++registered;
template <const bool*> struct Force {};
using ByAlias = Force<&is_registered<int>>;
struct Plugin { static inline struct Init { Init() { ++registered; } } init; };
template <class T> struct Auto { static bool done; __attribute__((used)) static bool touch() { return done; } };
template <class T> bool Auto<T>::done = ++registered;
struct Png : Auto<Png> {};
template <class A, class B> int make() { return ++registered; }
struct Registrar { Registrar(const char*, int (*make)()) { make(); } };
inline Registrar looks_like_a_function("png", &make<int, Png>);

struct Shape { __host__ __device__ virtual float area() const = 0; };
struct Square : Shape { float side; __host__ __device__ float area() const override; };
inline float Square::area() const { return side * side; }

template <class T> __global__ void add(T* a, const T* b) { *a += *b; }
template <class T> struct Vec {
  T* data;
  Vec& operator+=(const Vec& other) { add<<<1, 1>>>(data, other.data); return *this; }
};
inline void step(Vec<float>& x, const Vec<float>& dx) { x += dx; }
)";

constexpr std::string_view unnamed_unit = R"(#include "unit.h"
extern "C" int printf(const char*, ...);
inline void check(const char*, int, int) {}
template <int Block, int Items, int More> __global__ void tile(int* p) { *p = Block * Items + More; }
template <int Block, int Items, int More> int launch(int* p) { tile<Block, Items, More><<<1, 1>>>(p); return 0; }
__global__ void measure(float* p) { Square s; s.side = *p; *p = s.area(); }
void run(Vec<float>& x, int* p) { step(x, x); check(__FILE__, __LINE__, launch<128, 64, 32>(p)); }
int main() { printf("%d", registered); }
)";

class WholeText : public ::testing::Test {
protected:
  WholeText() {
    box.environment.set("NVCC_LITE_ALWAYS_FINGERPRINT", "true");
    box.environment.set("NVCC_LITE_ALWAYS_PARK", "true");
  }

  CompileRecord verified(const std::string& flags) {
    const Ran ran =
        box.must("NVCC_LITE_VERIFY=1 nvcc-lite nvcc -arch=sm_80 -c unit.cu -MD " + flags);
    CompileRecord record = box.last();
    EXPECT_TRUE(record.verified && !record.bypass) << record.detail << ran.err;
    return record;
  }

  // Cold, after an edit to host code, and after one to device code.
  void follows_edits(const std::string& flags) {
    EXPECT_EQ(verified(flags).outcome, Outcome::miss);
    box.edit("unit.cu", "host_value = 1", "host_value = 2");
    const CompileRecord host_edit = verified(flags);
    EXPECT_EQ(steps_from(host_edit, "cicc", StepSource::fingerprint), 1);
    EXPECT_TRUE(std::ranges::any_of(host_edit.steps, &StepRecord::resumed_share));
    box.edit("unit.cu", "device_value = 1", "device_value = 2");
    EXPECT_EQ(ran(verified(flags), "ptxas"), 1);
  }

  Sandbox box;
};

TEST_F(WholeText, KeepsWhatActsWithoutBeingNamed) {
  box.write("unit.h", unnamed_header);
  box.write("unit.cu", unnamed_unit);
  EXPECT_EQ(compare_with_nvcc(box, "-arch=sm_80 -O2").difference, "");
  EXPECT_EQ(box.must("nvcc ours.o -o program && ./program").out, "4");
  EXPECT_THAT(box.must("cuobjdump -symbols ours.o").out,
              ::testing::AllOf(HasSubstr("tileILi128ELi64ELi32E"), HasSubstr("addIfE")));
}

TEST_F(WholeText, KeepsTheErrorsAndWarningsOfUnusedCode) {
  box.write("unit.cu", "#include <lib.h>\n__global__ void k(int* p) { *p = 1; }\nint host;\n");
  for (const char* header : {"inline int f() { return undeclared; }\n",
                             "inline int never();\ninline int f() { return never(); }\n"}) {
    box.write("lib/lib.h", header);
    for (const std::string flag : {"-I", "-isystem"}) {
      EXPECT_EQ(compare_with_nvcc(box, "-arch=sm_80 " + flag + " lib").difference, "")
          << flag << header;
    }
  }
}

TEST_F(WholeText, Thrust) {
  box.write("unit.cu", R"(#include <thrust/device_vector.h>
struct Grid {
  thrust::device_vector<float> narrow;
  thrust::device_vector<double> wide;
  void widen() { wide = narrow; }
};
constexpr int host_value = 1, device_value = 1;
__global__ void own(int* p) { *p = device_value; }
int step(Grid& grid) { grid.widen(); return host_value; }
)");
  follows_edits("-O2");
}

TEST_F(WholeText, Cub) {
  box.write("unit.cu", R"(#include <cub/block/block_reduce.cuh>
constexpr int host_value = 1, device_value = 1;
__global__ void sum(int* p) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  *p = Reduce(storage).Sum(p[threadIdx.x] + device_value);
}
int start(int* p) { sum<<<host_value, 128>>>(p); return host_value; }
)");
  follows_edits("-O2 -lineinfo");
}

TEST_F(WholeText, Eigen) {
  box.write("unit.cu", R"(#include <Eigen/Core>
constexpr int host_value = 1, device_value = 1;
__global__ void turn(const Eigen::Matrix3f* m, Eigen::Vector3f* v) { *v = *m * *v * +device_value; }
float norm(const Eigen::MatrixXf& m) { return (m * m).norm() * host_value; }
)");
  follows_edits("-O2 -g --expt-relaxed-constexpr -isystem /usr/include/eigen3 -w");
}

// Both objects are plain nvcc's, and differ by one macro.
TEST(Verify, CatchesALostKernelALostRegistrationAndOtherOptimisedCode) {
  Sandbox box;
  box.write("u.cu", R"(int first() { return 1; }
template <class T> __global__ void kernel(T* p) { *p = 1; }
inline __attribute__((noinline)) int weak(int x) { return x + (CHANGE == 3 ? 4 : 5); }
int start(int* p) { kernel<<<1, 1>>>(p); return weak(*p); }
#if CHANGE != 1 || !defined(__CUDA_ARCH__)
template __global__ void kernel(float*);
#endif
#if CHANGE != 2
int enrol();
inline int registration = enrol();
#endif
)");
  const auto object = [&](int change) {
    box.must("nvcc -arch=sm_80 -O2 --keep -c u.cu -DCHANGE=" + std::to_string(change));
    return box.read("u.o");
  };
  const std::string right = object(0);
  EXPECT_EQ(compare_objects(object(0), right, {}), std::nullopt);
  EXPECT_EQ(compare_objects(object(1), right, {}), "a device image differs");
  EXPECT_THAT(compare_objects(object(2), right, {}).value_or(""), HasSubstr("sections"));
  EXPECT_EQ(compare_objects(object(3), right, {}), "the section .text._Z4weaki differs");
  EXPECT_EQ(compare_objects(right, right, {.is_kernel_free = true}),
            "only the plain one has device code");
}

TEST(KernelFreeHeaders, EmitNothingByThemselves) {
  Sandbox box;
  box.write(
      "u.cu",
      "#include <cuComplex.h>\n#include <cuda.h>\n#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"
      "#include <cuda_fp8.h>\n#include <math_constants.h>\n#include <mma.h>\nint host() { return "
      "1; }\n");
  box.must("NVCC_LITE_VERIFY=1 nvcc-lite nvcc -arch=sm_90 -O2 -MD -c u.cu");
  const CompileRecord record = box.last();
  EXPECT_EQ(record.route, Route::host_direct) << record.route_reason;
  EXPECT_TRUE(record.verified && !record.bypass) << record.detail;
}

} // namespace
} // namespace nvcc_lite::testing
