# The library is loaded into other programs, so it takes no sanitizer and no C++ runtime.
function(lite_preloaded target)
  target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all -fno-lto -fno-exceptions -fno-rtti
    -fvisibility-inlines-hidden -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE -s -Wl,--as-needed)
  target_link_libraries(${target} PRIVATE $<TARGET_FILE:lite_old_libdl>)
  add_dependencies(${target} lite_old_libdl)
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON)
endfunction()

set_directory_properties(PROPERTIES LINK_OPTIONS "")
add_library(lite_old_libdl SHARED old_libdl.cpp)
target_compile_options(lite_old_libdl PRIVATE -fno-sanitize=all -fno-lto)
target_link_options(lite_old_libdl PRIVATE -nostdlib LINKER:-soname,libdl.so.2)
set_target_properties(lite_old_libdl PROPERTIES NO_SONAME ON)

add_library(lite_watch MODULE heap.cpp notes.cpp watch.cpp writes.cpp)
lite_preloaded(lite_watch)
target_include_directories(lite_watch PRIVATE ${xxhash_INCLUDE_DIRS})
add_library(lite_park MODULE heap.cpp park.cpp unshare.cpp)
lite_preloaded(lite_park)
