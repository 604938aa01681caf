lite_test(cutoffs SOURCES comparison.cpp mutation_test.cpp mutator.cpp)
