add_library(lite_ccache STATIC
  command_line.cpp
  conf_file.cpp
  config_commands.cpp
  options.cpp
  sources.cpp
  statistics.cpp
  translation.cpp)
target_link_libraries(lite_ccache PUBLIC lite_wrapper PRIVATE lite_sccache)
