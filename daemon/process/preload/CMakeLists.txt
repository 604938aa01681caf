# The library is loaded into other programs, so it takes no sanitizer and no C++ runtime.
set_directory_properties(PROPERTIES LINK_OPTIONS "")
add_library(lite_watch MODULE watch.cpp)
target_compile_options(lite_watch PRIVATE
  -O2 -fno-sanitize=all -fno-lto -fno-exceptions -fno-rtti -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(lite_watch PRIVATE -s -Wl,--as-needed)
target_link_libraries(lite_watch PRIVATE ${CMAKE_DL_LIBS})
