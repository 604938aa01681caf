// The lexer, and the outlines that are made with it.
#include "source/lexer.h"
#include "source/line_set.h"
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

TEST(Outlines, FollowMacrosThroughDefinitionsAndConditions) {
  const auto used = [](std::string_view definitions) {
    const Outline file = outline_of(std::string(definitions) + "#pragma pack(A)\n");
    return digest_of_used_macros(std::array{&file});
  };
  EXPECT_EQ(used("#define A B\n#define B 1\n"), used("#define A B\n#define C 2\n#define B 1\n"));
  EXPECT_NE(used("#define A B\n#define B 1\n"), used("#define A B\n#define B 2\n"));

  const Outline file =
      outline_of("#if X\n#elif ARCH\n#if Y\n#define A\n#endif\n#endif\n#define B A\n#define C Y\n");
  std::vector<NameHash> expected{hash_name("ARCH"), hash_name("A"), hash_name("B")};
  std::ranges::sort(expected);
  EXPECT_EQ(macros_that_follow({hash_name("ARCH")}, std::array{&file}), expected);
}

TEST(LineSets, FindTheirLinesInEachCompilersDiagnostics) {
  LineSet lines;
  lines.add("/src/a b.h", 10, 12);
  for (const char* said : {"/src/a b.h:11:3: warning: x", "a b.h(12): warning #177-D",
                           "  instantiation of \"f\" at line 10 of /src/a b.h"}) {
    EXPECT_EQ(lines.named_in(said).size(), 1U) << said;
  }
  EXPECT_TRUE(lines.named_in("a b.h:13:11: warning\nc.h:11: note").empty());
}

} // namespace
} // namespace nvcc_lite
