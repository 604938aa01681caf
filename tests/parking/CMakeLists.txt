lite_test(parking SOURCES ../cutoffs/comparison.cpp parking_test.cpp precompile_test.cpp starts_test.cpp
          LIBRARIES lite_compilers)
