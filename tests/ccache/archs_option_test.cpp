// `--archs=` before the compiler, and whether build tools rebuild when it changes.
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

class ArchsOption : public ::testing::Test, protected Sandbox {
protected:
  ArchsOption() { write("kernel.cu", "__global__ void kernel(int* out) { *out = 1; }\n"); }

  // The file's cubins, then its PTX.
  std::string images(const std::string& file) const {
    const std::string list = "cuobjdump -lelf -lptx " + file + " | grep -o 'sm_[0-9]*\\.[a-z]*$'";
    return join(split(must(list + " | sort -t. -k2 -k1,1").out), " ");
  }

  std::string kept(const std::string& launcher) const {
    must(launcher + " nvcc -fatbin kernel.cu -gencode 'arch=compute_80,code=[sm_80,compute_80]' "
                    "-gencode arch=compute_80,code=sm_86");
    return images("kernel.fatbin");
  }

  void configure(const std::string& options) const {
    write("source/CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\n"
                                   "add_subdirectory(../library library)\n");
    write("library/CMakeLists.txt",
          "add_library(kernel STATIC ../kernel.cu)\ninstall(TARGETS kernel DESTINATION lib)\n");
    must("cmake -S source -B build '-DCMAKE_CUDA_ARCHITECTURES=80-real;86-real' " + options);
  }

  std::string installed_after(const std::string& options) const {
    must("rm -rf prefix && cmake build " + options + " && cmake --build build && " +
         "cmake --install build --prefix prefix");
    return images("prefix/lib/libkernel.a");
  }

  const std::string module =
      " -DCMAKE_PROJECT_INCLUDE=" NVCC_LITE_BUILD_DIR "/share/nvcc-lite/nvcc-lite-config.cmake";
};

TEST_F(ArchsOption, OutranksEverySourceAndTheLastOneWins) {
  write(".nvcc-lite.conf", "archs = 80\n");
  must("mkdir bin && ln -s $(command -v nvcc-lite) bin/ccache");
  EXPECT_EQ(kept("NVCC_LITE_ARCHS=80 nvcc-lite --archs=86"), "sm_86.cubin");
  EXPECT_EQ(kept("nvcc-lite --archs=all"), "sm_80.cubin sm_86.cubin sm_80.ptx");
  EXPECT_EQ(kept("nvcc-lite --archs=86 nvcc-lite"), "sm_86.cubin");
  EXPECT_EQ(kept("nvcc-lite --archs=all nvcc-lite --archs=86"), "sm_86.cubin");
  EXPECT_EQ(kept("nvcc-lite --archs=86 bin/ccache"), "sm_86.cubin");
  EXPECT_EQ(kept("bin/ccache nvcc-lite --archs=oldest 8.6"), "sm_80.cubin sm_86.cubin");
}

TEST_F(ArchsOption, TakesPyTorchsAndCMakesWords) {
  EXPECT_EQ(kept("nvcc-lite --archs=8.0"), "sm_80.cubin");
  EXPECT_EQ(kept("nvcc-lite --archs=8.0+PTX"), "sm_80.cubin sm_80.ptx");
  EXPECT_EQ(must("NVCC_LITE_ARCHS='7.5;8.6+ptx Native' nvcc-lite config get archs").out,
            "auto,75,86+PTX\n");
}

TEST_F(ArchsOption, AMistakeIsNamed) {
  EXPECT_THAT(run("nvcc-lite --archs=8x nvcc -c kernel.cu").err, HasSubstr("not an architecture"));
  EXPECT_THAT(run("nvcc-lite --archs 80 nvcc -c kernel.cu").err, HasSubstr("--archs=auto"));
  EXPECT_THAT(run("nvcc-lite --archs=80").err, HasSubstr("a compiler's name is missing"));
  EXPECT_FALSE(exists("kernel.o"));
}

TEST_F(ArchsOption, ATrimmedObjectOutlivesTheVariableButNotTheOption) {
  configure("-G Ninja -DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-lite");
  must("NVCC_LITE_ARCHS=80 cmake --build build");
  EXPECT_EQ(installed_after(""), "sm_80.cubin");

  EXPECT_EQ(installed_after("'-DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-lite;--archs=86'"),
            "sm_86.cubin");
  EXPECT_EQ(installed_after("-DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-lite"), "sm_80.cubin sm_86.cubin");
  EXPECT_EQ(installed_after("-DNVCC_LITE_ARCHS=80" + module), "sm_80.cubin");
  EXPECT_EQ(installed_after("-DNVCC_LITE_ARCHS="), "sm_80.cubin sm_86.cubin");
}

TEST_F(ArchsOption, MakefilesRebuildOnlyWithTheModule) {
  configure("-G 'Unix Makefiles'");
  EXPECT_EQ(installed_after("'-DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-lite;--archs=86'"),
            "sm_86.cubin");
  EXPECT_EQ(installed_after("'-DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-lite;--archs=80'"),
            "sm_86.cubin");
  EXPECT_EQ(installed_after(module), "sm_80.cubin");
  EXPECT_EQ(installed_after("-DCMAKE_CUDA_COMPILER_LAUNCHER="), "sm_80.cubin sm_86.cubin");
  EXPECT_EQ(installed_after("'-DNVCC_LITE_ARCHS=86;89'"), "sm_86.cubin");
  const std::size_t calls = journal().size();
  EXPECT_EQ(installed_after(""), "sm_86.cubin");
  EXPECT_EQ(journal().size(), calls);
}

} // namespace
} // namespace nvcc_lite::testing
