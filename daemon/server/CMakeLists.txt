add_executable(nvcc-lited bookkeeper.cpp doctor.cpp janitor.cpp listener.cpp main.cpp service.cpp
  workplace.cpp)
target_link_libraries(nvcc-lited PRIVATE lite_compilers lite_remote)
target_include_directories(nvcc-lited PRIVATE ..)
set_target_properties(nvcc-lited PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${NVCC_LITE_DAEMON_DIR})
install(TARGETS nvcc-lited DESTINATION ${NVCC_LITE_DAEMON_DIR})

# g++ warns that TSan cannot see Asio's fences. Asio's mutexes order the same work.
if(NVCC_LITE_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(listener.cpp PROPERTIES COMPILE_OPTIONS -Wno-tsan)
endif()
