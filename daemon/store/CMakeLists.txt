add_library(lite_store STATIC cache.cpp entry.cpp local_store.cpp)
target_link_libraries(lite_store PUBLIC lite_base PRIVATE PkgConfig::zstd)

add_subdirectory(remote)
