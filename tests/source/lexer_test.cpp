// The lexer, and the outlines that are made with it.
#include "source/lexer.h"
#include "source/outline.h"

#include <gtest/gtest.h>

namespace nvcc_lite {
namespace {

std::string tokens_of(std::string_view text) {
  Words words;
  Lexer lexer(text);
  while (const Token token = lexer.next()) {
    words.emplace_back(token.text);
  }
  return join(words, "|");
}

TEST(Lexer, KeepsLiteralsAndCommentsWhole) {
  EXPECT_EQ(tokens_of(R"(a"b\"/*"_s u8'\''1'000e+3f)"), R"(a|"b\"/*"_s|u8'\''1|'000e+3f)");
  EXPECT_EQ(tokens_of("1'000e+3f+x"), "1'000e+3f|+|x");
  EXPECT_EQ(tokens_of("R\"x()\"\n)x\"y R z"), "R\"x()\"\n)x\"y|R|z");
  EXPECT_EQ(tokens_of("a/*/b*/c//d\\\ne\nf"), "a|/*/b*/|c|//d\\\ne|\n|f");
  EXPECT_EQ(tokens_of("don't /*\nx"), "don|'t /*|\n|x");
  EXPECT_EQ(tokens_of("v<::t<u>>=a<=>b->*c<:"), "v|<|::|t|<|u|>|>=|a|<=>|b|->*|c|<:");
  EXPECT_EQ(string_value(R"("a\\b\303\251\"")"), "a\\b\303\251\"");
}

TEST(Outlines, IgnoreCommentsUnlessTheyCanReachAWarning) {
  const auto code = [](std::string_view between) {
    return outline_of("void f() {\n  if (x)\n    g();\n" + std::string(between) + "    g();\n}\n")
        .code;
  };
  EXPECT_EQ(code(""), code("\n    // In line.\n"));
  EXPECT_NE(code(""), code("// Further left.\n"));
  EXPECT_NE(code(""), code("    // Falls through.\n"));
  EXPECT_NE(code(""), code("    #define A\n"));
  EXPECT_EQ(outline_of("int a;\nint b;").code,
            outline_of("/* A\n */\nint a; // B\n#define C\n\nint b;").code);
}

} // namespace
} // namespace nvcc_lite
