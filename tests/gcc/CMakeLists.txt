lite_test(gcc SOURCES gcc_test.cpp)
