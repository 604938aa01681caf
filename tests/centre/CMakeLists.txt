lite_test(centre SOURCES build_test.cpp payoff_test.cpp scripted_toolkit.cpp LIBRARIES lite_compilers)
