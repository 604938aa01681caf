add_library(lite_common STATIC
  arch.cpp
  config.cpp
  config_file.cpp
  counters.cpp
  environment.cpp
  execution_settings.cpp
  files.cpp
  journal.cpp
  make_jobs.cpp
  paths.cpp
  programs.cpp
  protocol.cpp
  record.cpp
  remote_helper.cpp
  remote_spec.cpp
  remote_url.cpp
  settings.cpp
  surroundings.cpp
  text.cpp)
target_include_directories(lite_common PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(lite_common PUBLIC
  NVCC_LITE_VERSION="${PROJECT_VERSION}" NVCC_LITE_DAEMON_DIR="${NVCC_LITE_DAEMON_DIR}")
target_link_libraries(lite_common PUBLIC nlohmann_json::nlohmann_json Boost::headers)
