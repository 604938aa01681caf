// The command lines of real build systems.
#include "tests/nvcc/comparison.h"

namespace nvcc_lite::testing {
namespace {

class Projects : public Comparison {
protected:
  // Cold, from the cache, after an edit of a header, and beside plain nvcc.
  void builds(const std::string& build, const std::string& clean) {
    box.must("nvcc-lite stats --zero && " + build);
    EXPECT_EQ(box.counters().get(Route::full), 1);
    box.must(clean + " && " + build);
    EXPECT_EQ(box.counters().get(Outcome::hit), 1);

    box.edit("name.h", "first name", "other name");
    box.must(build);
    EXPECT_EQ(box.counters().get(Route::full), 3);
    EXPECT_EQ(box.counters().get(Outcome::hit), 1);
    box.must("grep -rq 'other name' --include='*.o' build");
    box.must("export NVCC_LITE_VERIFY=1; " + clean + " && " + build);
    EXPECT_EQ(box.counters().get("verified"), 1);
    EXPECT_EQ(box.counters().get(Bypass::verify_differed), 0);
  }

  void builds_with_cmake(const std::string& generator) {
    box.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_COMPILER_WORKS ON)
project(example CUDA)
add_library(example STATIC u.cu)
target_include_directories(example PRIVATE "a folder")
target_compile_definitions(example PRIVATE "GREETING=\"a b\"")
)");
    box.must("cmake -S . -B build -G '" + generator +
             "' -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_CUDA_ARCHITECTURES=80-real"
             " -DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-lite -DCMAKE_CUDA_COMPILER=" +
             testing::quoted(nvcc));
    builds("cmake --build build", "cmake --build build --target clean");
  }
};

TEST_F(Projects, CMakeWithNinja) {
  builds_with_cmake("Ninja");
}

TEST_F(Projects, CMakeWithMakefiles) {
  builds_with_cmake("Unix Makefiles");
}

TEST_F(Projects, Meson) {
  box.write("meson.build", "project('example', 'cuda')\n"
                           "shared_library('example', 'u.cu', cuda_args: '-arch=sm_80')\n");
  box.write("native.ini", "[binaries]\ncuda = ['nvcc-lite', '" + nvcc + "']\n");
  box.must("meson setup build --buildtype=release --native-file native.ini");
  // Older releases of Meson ask nvcc for no depfile, and so miss the header.
  builds("touch u.cu && ninja -C build", "ninja -C build clean");
}

TEST_F(Projects, APyTorchExtensionsCommandLine) {
  const std::string output = box.path("build/u.o");
  box.must("mkdir build");
  compiles_then_hits({.arguments = "--generate-dependencies-with-compile --dependency-output " +
                                   output + ".d -I" + box.work() + " -isystem " +
                                   box.path("torch/include") + " -c -c " + box.path("u.cu") +
                                   " -o " + output +
                                   R"( -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ \
  --expt-relaxed-constexpr --compiler-options ''"'"'-fPIC'"'"'' -O3 --use_fast_math --threads 4 \
  -DTORCH_API_INCLUDE_EXTENSION_H '-DPYBIND11_COMPILER_TYPE="_gcc"' -DTORCH_EXTENSION_NAME=example \
  -D_GLIBCXX_USE_CXX11_ABI=1 -gencode=arch=compute_80,code=compute_80 \
  -gencode=arch=compute_80,code=sm_80 -std=c++17)",
                      .output = output,
                      .depfile = output + ".d"});
  EXPECT_TRUE(ours.depfile);
}

} // namespace
} // namespace nvcc_lite::testing
