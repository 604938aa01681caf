lite_test(sccache SOURCES interface_test.cpp notices_test.cpp servers_test.cpp ../remote/servers.cpp)
target_compile_definitions(sccache_tests PRIVATE NVCC_LITE_BUILD_DIR="${PROJECT_BINARY_DIR}")
