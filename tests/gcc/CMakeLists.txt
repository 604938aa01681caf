lite_test(gcc SOURCES gcc_test.cpp other_calls_test.cpp wrappers_test.cpp)
