// Which edits to a file can change the warnings that quote it.
#include "common/util/text.h"
#include "engine/results/quoted_lines.h"

#include <gtest/gtest.h>

namespace nvcc_lite {
namespace {

constexpr std::string_view file = "one\ntwo\nthree\nfour\nfive\nsix\n";
constexpr std::string_view warning = "a.cu:2:1:   required from here\n"
                                     "a.cu:4:1: warning: a range\n"
                                     "    4 | four\n"
                                     "      | ^~~~\n"
                                     "    5 | five\n"
                                     "      | ~~~~\n";

TEST(QuotedLines, AreThoseWithANumberInTheWarning) {
  const auto matters = [](std::string_view from, std::string_view to) {
    return digest_of_quoted_lines(warning, replace_all(file, from, to)).value() !=
           digest_of_quoted_lines(warning, file).value();
  };
  EXPECT_FALSE(matters("three", "edited"));
  EXPECT_FALSE(matters("six", "edited\nand longer"));
  EXPECT_TRUE(matters("two", "\ttwo"));
  EXPECT_TRUE(matters("five", "five // and a comment"));
  EXPECT_TRUE(matters("three", "three\n"));
  EXPECT_TRUE(matters("five\nsix\n", ""));
}

TEST(QuotedLines, AreUnknownWithoutNumberedQuotesOrClearLineEnds) {
  EXPECT_FALSE(digest_of_quoted_lines("a.cu:4:1: warning: a range\n four\n ^~~~\n five\n", file));
  EXPECT_FALSE(digest_of_quoted_lines("a.cu:4:1: warning: bits\n    4 | flag\n    ^\n", file));
  EXPECT_FALSE(digest_of_quoted_lines(warning, replace_all(file, "one\n", "one\r")));
  EXPECT_TRUE(digest_of_quoted_lines(warning, replace_all(file, "\n", "\r\n")));
}

} // namespace
} // namespace nvcc_lite
