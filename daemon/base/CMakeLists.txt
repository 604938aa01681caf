add_library(lite_base STATIC digest.cpp)
target_include_directories(lite_base PUBLIC ${PROJECT_SOURCE_DIR}/daemon)
target_link_libraries(lite_base PUBLIC lite_common spdlog::spdlog Threads::Threads PRIVATE PkgConfig::xxhash)
