lite_test(nvcc SOURCES comparison.cpp nvcc_test.cpp plan_test.cpp LIBRARIES lite_compilers)
add_dependencies(nvcc_tests nvcc-lite nvcc-lited)
