add_executable(nvcc-lited bookkeeper.cpp bypass_timer.cpp doctor.cpp janitor.cpp listener.cpp main.cpp service.cpp
  workplace.cpp)
target_link_libraries(nvcc-lited PRIVATE lite_compilers lite_engine_remote lite_remote)
target_include_directories(nvcc-lited PRIVATE ..)
lite_beside_daemon(nvcc-lited)
set_target_properties(nvcc-lited PROPERTIES ENABLE_EXPORTS ON) # For the module of remote execution.
add_dependencies(nvcc-lited nvcc-lite-root nvcc-lite-worker)
if(NVCC_LITE_REMOTE_EXECUTION)
  add_dependencies(nvcc-lited nvcc-lite-grpc)
endif()

# g++ warns that TSan cannot see Asio's fences. Asio's mutexes order the same work.
if(NVCC_LITE_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(listener.cpp PROPERTIES COMPILE_OPTIONS -Wno-tsan)
endif()
