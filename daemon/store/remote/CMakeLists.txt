pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

add_library(lite_remote STATIC
  file_backend.cpp
  helper_backend.cpp
  helper_process.cpp
  http_backend.cpp
  pool.cpp
  redis_backend.cpp
  server.cpp
  spool.cpp
  stream.cpp
  transfer.cpp
  upload_queue.cpp)
target_link_libraries(lite_remote PUBLIC lite_store PRIVATE PkgConfig::curl PkgConfig::hiredis)
