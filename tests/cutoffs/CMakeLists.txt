lite_test(cutoffs SOURCES comparison.cpp edits_test.cpp mutation_test.cpp mutator.cpp
                          quoted_lines_test.cpp whole_text_test.cpp
          LIBRARIES lite_compilers)
