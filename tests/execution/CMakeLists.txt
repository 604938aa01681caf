lite_test(execution SOURCES farm.cpp faults_test.cpp other_farms_test.cpp pauses_test.cpp
                            results_test.cpp twins_test.cpp
          LIBRARIES lite_engine_remote lite_test_servers)
