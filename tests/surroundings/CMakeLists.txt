lite_test(surroundings SOURCES mutation_test.cpp world.cpp)
