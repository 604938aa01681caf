# A small CUDA project that knows nothing of nvcc-lite. To build it through the cache:
#
#   cmake -S example -B build-example \
#     -DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-lite -DCMAKE_CXX_COMPILER_LAUNCHER=nvcc-lite
#   cmake --build build-example && build-example/example
#
# To compile only for this machine's GPUs, add -G Ninja and make the CUDA launcher
# "nvcc-lite;--archs=auto".
cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 80-real 90 CACHE STRING "GPU architectures")
project(example LANGUAGES CXX CUDA)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)

add_executable(example main.cpp devices.cu saxpy.cu sum.cu)
