add_library(lite_store STATIC cache.cpp digest.cpp entry.cpp local_store.cpp)
target_include_directories(lite_store PUBLIC ${PROJECT_SOURCE_DIR}/daemon)
target_link_libraries(lite_store
  PUBLIC lite_common spdlog::spdlog Threads::Threads
  PRIVATE PkgConfig::xxhash PkgConfig::zstd)

add_subdirectory(remote)
