# Builds the C, C++ and CUDA targets that are defined after this line through nvcc-lite:
#
#   find_package(nvcc-lite QUIET)
#
# Without editing the project: cmake -DCMAKE_PROJECT_INCLUDE=/path/to/this/file
# To turn it off:              cmake -DCMAKE_DISABLE_FIND_PACKAGE_nvcc-lite=ON

get_filename_component(NVCC_LITE_PROGRAM "${CMAKE_CURRENT_LIST_DIR}/../../bin/nvcc-lite" ABSOLUTE)
if(NOT EXISTS "${NVCC_LITE_PROGRAM}")
  set(nvcc-lite_FOUND FALSE)
  set(nvcc-lite_NOT_FOUND_MESSAGE "${NVCC_LITE_PROGRAM} is missing (install nvcc-lite again)")
  return()
endif()

foreach(nvcc_lite_language C CXX CUDA)
  set(nvcc_lite_variable CMAKE_${nvcc_lite_language}_COMPILER_LAUNCHER)
  if("${${nvcc_lite_variable}}" STREQUAL "")
    set(${nvcc_lite_variable} "${NVCC_LITE_PROGRAM}")
  elseif(NOT "${${nvcc_lite_variable}}" MATCHES "nvcc-lite$")
    message(STATUS "nvcc-lite: ${nvcc_lite_variable} is already set, and is left as it is")
  endif()
endforeach()
unset(nvcc_lite_variable)
