# The same shim under another version number. Its objects take the place of lite_common's.
add_executable(other-version-shim
  ${PROJECT_SOURCE_DIR}/wrapper/main.cpp
  ${PROJECT_SOURCE_DIR}/common/protocol/address.cpp
  ${PROJECT_SOURCE_DIR}/common/protocol/protocol.cpp)
target_compile_options(other-version-shim PRIVATE -O0 -UNVCC_LITE_VERSION [[-DNVCC_LITE_VERSION="0.0.0"]])
target_link_libraries(other-version-shim PRIVATE lite_ccache lite_wrapper)
set_target_properties(other-version-shim PROPERTIES OUTPUT_NAME nvcc-lite EXPORT_COMPILE_COMMANDS OFF
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/other-version)

lite_test(daemon SOURCES daemon_test.cpp scheduler_test.cpp soak_test.cpp LIBRARIES lite_engine_schedule)
target_compile_definitions(daemon_tests PRIVATE OTHER_VERSION_SHIM="$<TARGET_FILE:other-version-shim>")
add_dependencies(daemon_tests nvcc-lite nvcc-lited other-version-shim)
