# The library is loaded into other programs, so it takes no sanitizer and no C++ runtime.
function(lite_preloaded target)
  target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all -fno-lto -fno-exceptions -fno-rtti
    -fvisibility-inlines-hidden -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE -s -Wl,--as-needed)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endfunction()

set_directory_properties(PROPERTIES LINK_OPTIONS "")
add_library(lite_watch MODULE watch.cpp)
lite_preloaded(lite_watch)
add_library(lite_park MODULE park.cpp)
lite_preloaded(lite_park)
add_library(lite_huge_heaps MODULE huge_heaps.cpp)
lite_preloaded(lite_huge_heaps)
