lite_test(gcc SOURCES gcc_test.cpp other_calls_test.cpp whole_outputs_test.cpp wrappers_test.cpp
  LIBRARIES fmt::fmt-header-only)
