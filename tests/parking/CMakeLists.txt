lite_test(parking SOURCES ../cutoffs/comparison.cpp huge_pages_test.cpp parking_test.cpp
          precompile_test.cpp starts_test.cpp LIBRARIES lite_compilers)
target_compile_definitions(parking_tests PRIVATE DAEMON_PROGRAM="$<TARGET_FILE:nvcc-lited>")
