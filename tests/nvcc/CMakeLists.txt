lite_test(nvcc SOURCES cases_test.cpp comparison.cpp forwarder_test.cpp other_calls_test.cpp
 plan_test.cpp
                       projects_test.cpp slow_test.cpp toolkit_test.cpp trimming_test.cpp
          LIBRARIES lite_compilers)
add_dependencies(nvcc_tests nvcc-lite nvcc-lited)
