cmake_minimum_required(VERSION 3.22)
project(nvcc-lite VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

option(BUILD_TESTING "Build the tests" ON)
option(NVCC_LITE_WERROR "Treat warnings as errors" OFF)
set(NVCC_LITE_REMOTE_EXECUTION AUTO CACHE STRING
    "Build the module for remote execution: ON, OFF, or AUTO if gRPC is found")
set_property(CACHE NVCC_LITE_REMOTE_EXECUTION PROPERTY STRINGS AUTO ON OFF)
set(NVCC_LITE_SANITIZE "" CACHE STRING "Value of -fsanitize, such as address,undefined or thread")

add_compile_options(-Wall -Wextra $<$<BOOL:${NVCC_LITE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # When it optimises, gcc 12 sees overlaps in std::string's own code (its bug 105651).
  add_compile_options($<$<CONFIG:Release,RelWithDebInfo>:-Wno-restrict>)
endif()
if(NVCC_LITE_SANITIZE)
  add_compile_options(-fsanitize=${NVCC_LITE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${NVCC_LITE_SANITIZE})
endif()

find_package(Threads REQUIRED)
set(Boost_USE_STATIC_LIBS ON) # The shim is one static program.
find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
# Earlier ones sign S3 requests wrongly.
pkg_check_modules(recent_curl REQUIRED libcurl>=7.87)

if(NVCC_LITE_REMOTE_EXECUTION STREQUAL AUTO)
  pkg_check_modules(any_grpc QUIET grpc++ protobuf libcrypto)
  find_program(PROTOC protoc)
  find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin)
  if(any_grpc_FOUND AND PROTOC AND GRPC_CPP_PLUGIN)
    set(NVCC_LITE_REMOTE_EXECUTION ON)
  else()
    set(NVCC_LITE_REMOTE_EXECUTION OFF)
    message(STATUS "gRPC is not found, so remote execution is left out")
  endif()
endif()

# The build tree has the installed layout, so the shim finds the daemon in the same way in both.
set(NVCC_LITE_DAEMON_DIR libexec/nvcc-lite)

add_subdirectory(common)
add_subdirectory(daemon)
add_subdirectory(wrapper)
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
