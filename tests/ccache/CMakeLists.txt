lite_test(ccache SOURCES archs_option_test.cpp interface_test.cpp drop_in_test.cpp other_programs_test.cpp run_test.cpp)
target_compile_definitions(ccache_tests PRIVATE NVCC_LITE_BUILD_DIR="${PROJECT_BINARY_DIR}")
