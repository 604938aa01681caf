pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

add_library(lite_remote STATIC
  file_backend.cpp
  helper_backend.cpp
  helper_process.cpp
  http_backend.cpp
  http_client.cpp
  outbox.cpp
  pool.cpp
  redis_backend.cpp
  s3/aws_files.cpp
  s3/aws_settings.cpp
  s3/backend.cpp
  s3/key_chain.cpp
  s3/key_ring.cpp
  s3/key_sources.cpp
  server.cpp
  spool.cpp
  stream.cpp
  transfer.cpp
  upload_queue.cpp)
target_link_libraries(lite_remote PUBLIC lite_store PRIVATE PkgConfig::curl PkgConfig::hiredis)

# g++ warns that TSan cannot see Asio's fences. Asio's mutexes order the same work.
if(NVCC_LITE_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(stream.cpp PROPERTIES COMPILE_OPTIONS -Wno-tsan)
endif()
