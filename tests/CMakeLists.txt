find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)

# One program for each area, so that an area is built and run alone: ctest -L NAME.
function(lite_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_tests ${arg_SOURCES})
  # The tests spend their time in compilers, so optimising them would only slow the build.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE lite_test_support GTest::gtest_main ${arg_LIBRARIES})
  gtest_discover_tests(${name}_tests PROPERTIES LABELS ${name} TIMEOUT 600 DISCOVERY_TIMEOUT 60)
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER areas EXCLUDE REGEX "/support/CMakeLists.txt$")
if(NOT NVCC_LITE_REMOTE_EXECUTION)
  list(FILTER areas EXCLUDE REGEX "/execution/CMakeLists.txt$")
endif()
foreach(area IN LISTS areas)
  cmake_path(GET area PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
