file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(lite_common STATIC ${sources})
target_include_directories(lite_common PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(lite_common PUBLIC
  NVCC_LITE_VERSION="${PROJECT_VERSION}" NVCC_LITE_DAEMON_DIR="${NVCC_LITE_DAEMON_DIR}")
target_link_libraries(lite_common PUBLIC nlohmann_json::nlohmann_json Boost::headers PRIVATE Boost::url)
