// The precompiled start of the generated host code, with the real nvcc and gcc.
#include "tests/parking/units.h"

namespace nvcc_lite::testing {
namespace {

class Precompiling : public SharedHeader {
protected:
  void eagerly() { box.environment.set("NVCC_LITE_ALWAYS_PARK", "true"); }
  int headers() const {
    return std::stoi(box.must("find " + box.root() + " -name '*.gch' | wc -l").out);
  }
};

TEST_F(Precompiling, StartsAfterFourCompilesAndAtOnceWhenAPopularHeaderChanges) {
  flags += " -O2";
  for (const char* unit : {"a", "b", "c", "d"}) {
    EXPECT_EQ(ran(compile(unit), "precompile"), 0);
  }
  EXPECT_EQ(ran(compare("e"), "precompile"), 1);
  const CompileRecord next = compare("f");
  EXPECT_EQ(ran(next, "precompile"), 0);
  EXPECT_EQ(ran(next, "host"), 1);
  EXPECT_EQ(headers(), 1);
  box.write("one.cu", "#include <bitset>\n" + box.read("a.cu"));
  box.write("other.cu", "#include <forward_list>\n" + box.read("a.cu"));
  compile("one"); // The runtime's headers, which all units start with, are precompiled.
  EXPECT_EQ(ran(compile("other"), "precompile"), 0) << "it only begins in another way";

  box.must("nvcc-lite stop");
  EXPECT_TRUE(eventually([&] { return headers() == 0; }));
  box.edit("common.h", "#pragma once\n", "#pragma once\nint added();\n");
  EXPECT_EQ(ran(compile("a"), "precompile"), 1);
}

TEST_F(Precompiling, LeavesWarningsAsTheyAre) {
  eagerly();
  flags += " -Xcompiler -Wall,-Wextra,-Wno-unused-function,-Wno-unused-parameter";
  compile("a");
  EXPECT_EQ(ran(compile("b"), "precompile"), 1);
  write_unit("c", "int lax(int a, unsigned b) { return a < b; }\n");
  EXPECT_EQ(ran(compare("c"), "host"), 2) << "with the header, and then on the whole text";
  EXPECT_THAT(box.read("ours/diagnostics"), HasSubstr("sign-compare"));
  EXPECT_EQ(ran(compare("d"), "host"), 1);
  box.edit("c.cu", "a < b", "a > b");
  EXPECT_EQ(ran(compare("c"), "host"), 1) << "it is known to warn";
}

TEST_F(Precompiling, IsGivenUpWhereGccWouldWarnInError) {
  eagerly();
  flags += " -Xcompiler -Wall,-Werror";
  box.edit("common.h", "inline int last",
           "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wunused-function\"\n"
           "static int excused() { return 1; }\n#pragma GCC diagnostic pop\ninline int last");
  compile("a");
  EXPECT_EQ(compare("b").outcome, Outcome::miss);
  EXPECT_EQ(ran(compare("c"), "host"), 1);
}

TEST_F(Precompiling, KeepsPackingAndStaysOutOfDebugBuilds) {
  eagerly();
  box.must("echo '#pragma pack(1)' >>common.h");
  const std::string packed =
      "struct Packed { char c; int i; };\nint size() { return sizeof(Packed); }\n";
  write_unit("a", packed);
  write_unit("b", packed);
  compile("a");
  EXPECT_EQ(ran(compare("b"), "precompile"), 1);
  flags += " -g";
  compile("c");
  EXPECT_EQ(ran(compile("d"), "precompile"), 0);
}

TEST_F(Precompiling, KeepsThePositionsThatTheCodeAsksFor) {
  eagerly();
  flags = "-std=c++20 -arch=sm_80";
  box.write("common.h", box.read("common.h") + R"(#include <source_location>
using Where = std::source_location;
void note(const char* file = __builtin_FILE(), int line = __builtin_LINE(), Where = Where::current());
inline void note_inline() { note(); }
template <typename T> void note_later(T) { note(); }
struct Noted { int line = __builtin_LINE(); };
)");
  const std::string uses =
      "int use() { note(); note_inline(); note_later(1); return Noted{}.line; }\n";
  write_unit("a", uses);
  write_unit("b", "\n\n  " + uses);
  compile("a");
  const CompileRecord record = compare("b");
  EXPECT_EQ(ran(record, "precompile"), 1);
  EXPECT_EQ(ran(record, "host"), 1);
  EXPECT_THAT(box.read("ours.o"), HasSubstr("common.h"));
}

TEST_F(Precompiling, KeepsToAQuarterOfTheSizeLimit) {
  eagerly();
  box.environment.set("NVCC_LITE_MAX_SIZE", "20M");
  compile("a");
  EXPECT_EQ(ran(compare("b"), "precompile"), 1);
  EXPECT_EQ(headers(), 0);
}

} // namespace
} // namespace nvcc_lite::testing
