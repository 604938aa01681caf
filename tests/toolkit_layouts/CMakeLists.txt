lite_test(toolkit_layouts SOURCES host_script_test.cpp new_flags_test.cpp tile_library_test.cpp
          wheels_test.cpp ../nvcc/comparison.cpp LIBRARIES lite_compilers)
add_dependencies(toolkit_layouts_tests nvcc-lite nvcc-lited)
