# Builds the C, C++ and CUDA targets that are defined after this line through nvcc-lite:
#
#   find_package(nvcc-lite QUIET)
#
# Without editing the project: cmake -DCMAKE_PROJECT_INCLUDE=/path/to/this/file
# Only for some GPUs:          cmake -DNVCC_LITE_ARCHS=auto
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
  elseif(NOT "${${nvcc_lite_variable}}" MATCHES "nvcc-lite(;|$)")
    message(STATUS "nvcc-lite: ${nvcc_lite_variable} is already set, and is left as it is")
  endif()
endforeach()
unset(nvcc_lite_variable)

set(NVCC_LITE_ARCHS "" CACHE STRING "GPUs that nvcc-lite keeps images for, such as auto or 80;86")
if(NOT "${NVCC_LITE_ARCHS}" STREQUAL "")
  if(NOT "${CMAKE_CUDA_COMPILER_LAUNCHER}" MATCHES "nvcc-lite(;|$)")
    message(WARNING "NVCC_LITE_ARCHS has no effect, since the CUDA launcher is not nvcc-lite")
  else()
    string(REPLACE ";" "," nvcc_lite_archs "${NVCC_LITE_ARCHS}")
    list(APPEND CMAKE_CUDA_COMPILER_LAUNCHER "--archs=${nvcc_lite_archs}")
    unset(nvcc_lite_archs)
  endif()
endif()

# Ninja rebuilds an object when its command changes. Makefiles do so only when the target's
# flags.make is newer, and that file does not hold the launcher, so trimmed objects would stay.
function(nvcc_lite_follow_launcher)
  set(record "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/nvcc-lite-launcher.txt")
  if(EXISTS "${record}")
    file(READ "${record}" previous)
    if("${previous}" STREQUAL "${CMAKE_CUDA_COMPILER_LAUNCHER}")
      return()
    endif()
  endif()
  file(GLOB_RECURSE flag_files "${CMAKE_CURRENT_BINARY_DIR}/flags.make")
  foreach(flag_file IN LISTS flag_files)
    file(STRINGS "${flag_file}" cuda_flags REGEX "^CUDA_FLAGS")
    if(cuda_flags)
      file(TOUCH_NOCREATE "${flag_file}")
    endif()
  endforeach()
  file(WRITE "${record}" "${CMAKE_CUDA_COMPILER_LAUNCHER}")
endfunction()

if(CMAKE_GENERATOR MATCHES "Makefiles")
  # At the folder's end, so that a file that is included twice records one launcher.
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    cmake_language(DEFER CALL nvcc_lite_follow_launcher)
  else()
    nvcc_lite_follow_launcher()
  endif()
endif()
