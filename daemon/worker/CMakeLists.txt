# Both run on other machines, so they take no sanitizer. They are installed beside the daemon.
set_directory_properties(PROPERTIES LINK_OPTIONS "")
add_executable(nvcc-lite-worker main.cpp)
target_compile_options(nvcc-lite-worker PRIVATE -fno-sanitize=all)
target_link_options(nvcc-lite-worker PRIVATE -static -s)
target_link_libraries(nvcc-lite-worker PRIVATE zstd xxhash)

add_library(nvcc-lite-root MODULE root.cpp)
lite_preloaded(nvcc-lite-root)

foreach(target nvcc-lite-worker nvcc-lite-root)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  lite_beside_daemon(${target})
endforeach()
