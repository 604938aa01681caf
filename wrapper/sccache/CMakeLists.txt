# Only toml++'s headers are used, since the shim loads no library.
find_package(tomlplusplus REQUIRED)

add_library(lite_sccache STATIC
  command_line.cpp
  remote_storage.cpp
  started_server.cpp
  statistics.cpp
  translation.cpp
  variables.cpp)
target_link_libraries(lite_sccache PUBLIC lite_wrapper PRIVATE CLI11::CLI11)
