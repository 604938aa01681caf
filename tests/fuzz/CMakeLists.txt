option(NVCC_LITE_FUZZ "Link the fuzzer: needs clang, and fuzzer-no-link in NVCC_LITE_SANITIZE" OFF)

# Every build compiles the targets, so that they keep up with the parsers.
add_library(lite_fuzz_targets OBJECT fuzz.cpp)
target_compile_options(lite_fuzz_targets PRIVATE -O0)
target_link_libraries(lite_fuzz_targets PUBLIC lite_compilers)

if(NVCC_LITE_FUZZ)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE lite_fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
