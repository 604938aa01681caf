add_executable(ccache-storage-test storage_helper.cpp)
target_compile_options(ccache-storage-test PRIVATE -O0)
target_link_libraries(ccache-storage-test PRIVATE lite_common Threads::Threads)

add_library(lite_test_servers STATIC servers.cpp)
target_link_libraries(lite_test_servers PUBLIC lite_test_support)

lite_test(remote SOURCES backends_test.cpp containers_test.cpp fleet_test.cpp s3_roles_test.cpp
                         s3_test.cpp setting_test.cpp steps_test.cpp stream_test.cpp
                         time_outs_test.cpp
          LIBRARIES lite_remote lite_test_servers)
target_compile_definitions(remote_tests PRIVATE STORAGE_HELPER="$<TARGET_FILE:ccache-storage-test>")
add_dependencies(remote_tests ccache-storage-test)
