# It is loaded into every program of a build, so it brings no C++ runtime and no sanitizer.
add_library(nvcc-lite-run MODULE hand_over.cpp)
target_include_directories(nvcc-lite-run PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(nvcc-lite-run PRIVATE -fno-exceptions -fno-sanitize=all
                       -fvisibility-inlines-hidden)
target_link_options(nvcc-lite-run PRIVATE -fno-sanitize=all LINKER:-z,defs)
target_link_libraries(nvcc-lite-run PRIVATE -nodefaultlibs c)
set_target_properties(nvcc-lite-run PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${NVCC_LITE_DAEMON_DIR})
install(TARGETS nvcc-lite-run DESTINATION ${NVCC_LITE_DAEMON_DIR})
