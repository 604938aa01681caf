add_library(lite_compilers STATIC
  compile.cpp
  gcc/command.cpp
  gcc/compile.cpp
  gcc/features.cpp
  gcc/flags.cpp
  gcc/installation.cpp
  gcc/step_key.cpp
  nvcc/compile.cpp
  shared/command_key.cpp
  shared/depfile.cpp
  shared/elf.cpp
  shared/identify.cpp
  shared/options_file.cpp
  shared/outputs.cpp
  shared/verify.cpp)
target_link_libraries(lite_compilers PUBLIC lite_engine PRIVATE ${CMAKE_DL_LIBS})
