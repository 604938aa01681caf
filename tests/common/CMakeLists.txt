find_package(rapidcheck REQUIRED)

lite_test(common SOURCES formats_test.cpp store_test.cpp LIBRARIES lite_store rapidcheck)
