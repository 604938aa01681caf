lite_test(source SOURCES lexer_test.cpp texts_test.cpp LIBRARIES lite_source)
