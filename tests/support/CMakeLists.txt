add_library(lite_test_support STATIC sandbox.cpp)
target_compile_options(lite_test_support PRIVATE -O0)
target_compile_definitions(lite_test_support PUBLIC
  NVCC_LITE_SHIM="$<TARGET_FILE:nvcc-lite>" NVCC_LITE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(lite_test_support PUBLIC lite_common GTest::gtest GTest::gmock)
