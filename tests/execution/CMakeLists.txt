lite_test(execution SOURCES farm.cpp faults_test.cpp results_test.cpp twins_test.cpp LIBRARIES lite_test_servers)
