// What pruning keeps, drops and blinds, with no compiler.
#include "source/device_code.h"
#include "source/lexer.h"
#include "source/pruning.h"

#include <gmock/gmock.h>

#include <random>

namespace nvcc_lite {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string unit_of(std::string_view header, std::string_view source) {
  const std::string text = "# 1 \"u.cu\"\n# 1 \"u.h\" 1\n" + std::string(header) +
                           "\n# 2 \"u.cu\" 2\n" + std::string(source) + '\n';
  return replace_all(replace_all(text, "KERNEL", "__attribute__((global))"), "DEVICE",
                     "__attribute__((device))");
}

Program program_of(std::string_view text) {
  return {TokenText::read(text).value(), [](std::string_view) { return Origin::user; }};
}

PrunedText pruned(std::string_view header, std::string_view source = "", Side side = Side::device) {
  const std::string text = unit_of(header, source);
  return prune(program_of(text), {side});
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): the long cases are split on purpose.
TEST(Pruning, DropsWhatNothingNames) {
  for (const char* header :
       {"inline int gone(int x) { return x; }", "int gone(int);", "extern int gone;",
        "constexpr int gone = 1, more = 2;",
        "template <class T, bool = (1 < 2)> auto gone(T t) noexcept(true) -> decltype(t + 1) { "
        "return t; }",
        "template <class T> requires A<T> && (B<T> || true) struct gone final : Base<T, X{}> { "
        "gone() : a{1}, b(2) {} };",
        "typedef struct { int a; } gone, *more;", "typedef void (*gone)(int);", "using gone = int;",
        "enum class gone : char { a };", "namespace gone { namespace inner {} }",
        "static_assert(sizeof(gone) > 0);", "template <class T> KERNEL void gone(T) {}",
        "template <class T> struct X {}; template <class T> bool operator==(const X<T>& gone, int) "
        "{ return true; }",
        "template <int> KERNEL void k() {} template <int N> void gone() { k<N><<<1, 1>>>(); } "
        "extern template void gone<1>();",
        "template <class T> struct X { X(); }; template <class T> X<T>::X() { gone(); }",
        "inline int operator\"\"_km(unsigned long long gone) { return 1; }",
        "#pragma nv_exec_check_disable\ninline void gone() {\n#pragma unroll\n}"}) {
    const PrunedText result = pruned(header);
    EXPECT_THAT(result.text, Not(::testing::AnyOf(HasSubstr("gone"), HasSubstr("#pragma"))))
        << header;
    EXPECT_EQ(result.kept_tokens, 0U) << header;
  }
}

TEST(Pruning, KeepsWhatActsWithoutBeingNamed) {
  for (const char* header :
       {"int stays() { return 1; }",
        "namespace { int stays() { return 1; } }",
        "int stays = 1;",
        "Registrar stays(name);",
        "static Registrar stays(unsigned(1));",
        "inline Registrar stays{};",
        "constexpr DEVICE int stays = 1;",
        "DEVICE int f(int), stays = 1;",
        "inline KERNEL void stays() {}",
        "__attribute__((used)) inline void stays() {}",
        "[[gnu::constructor]] static void stays();",
        "__attribute__((novel)) inline void stays() {}",
        "extern const int stays; constexpr int stays = 1;",
        "using namespace stays;",
        "asm(\"stays\");",
        "struct A {}; inline bool operator==(A stays, A) { return true; }",
        "template <class T> struct X { void stays() {} }; template struct X<int>;",
        "struct A { static inline int stays = f(); };",
        "#pragma weak stays\nvoid f();",
        "inline void stays();\n#pragma weak stays",
        "inline void f() {\n#pragma stays\n}",
        "template <int N, A<N<0>* = 0> void stays() {}",
        "template <class T> KERNEL void k() {} template <class T> void l() { k<T><<<1, 1>>>(); } "
        "inline void stays() { l<int>(); }",
        "template <class T> struct R { static int v; R() { (void)v; } }; template <class T> int "
        "R<T>::v = f(); inline void stays() { R<int> r; }",
        "template <class T> struct R { static inline int v = f(); }; struct A { int stays() { "
        "return R<int>::v; } };",

        "static int counter; inline void stays() { ++counter; }"}) {
    EXPECT_THAT(pruned(header).text, HasSubstr("stays")) << header;
  }
}

// NOLINTEND(bugprone-suspicious-missing-comma)

TEST(Pruning, KeepsAHeadersStaticFunctionAndItsUsersOnlyWhereTheyCanShow) {
  const std::string header = "static int f() { return 1; } inline int user() { return f(); }";
  const auto text = [&](const PruningRules& rules, const std::string& pragma = "") {
    const std::string unit = unit_of(pragma + header, "");
    return prune(program_of(unit), rules).text;
  };
  EXPECT_THAT(text({}), Not(HasSubstr("f()")));
  EXPECT_THAT(text({.emits_unused_statics = true}), HasSubstr("static int f"));
  EXPECT_THAT(text({.warns_of_statics = true}), HasSubstr("user"));
  EXPECT_THAT(text({}, "#pragma GCC diagnostic error \"-Wunused\"\n"), HasSubstr("user"));
}

TEST(Pruning, KeepsWhatIsSlowToCheckWhereMostOfALargeTextStays) {
  const std::string text =
      unit_of("template <class T> int big(T x) { return x + x + x + x + x + x + x + x + x + x + x "
              "+ x + x + x + x + x + x + x + x + x + x + x + x + x; }\n"
              "inline int slow() { return big(1); } inline int quick(int x) { return x; }",
              "int f() { return big(2); }");
  const std::string large = prune(program_of(text), {.side = Side::host, .large_text = 0}).text;
  EXPECT_THAT(large, HasSubstr("slow"));
  EXPECT_THAT(large, Not(HasSubstr("quick")));
  EXPECT_THAT(prune(program_of(text), {Side::host}).text, Not(HasSubstr("slow")));
}

TEST(Pruning, KeepsAllThatShareAUsedNameAndWhatTheLanguageCalls) {
  const std::string text =
      pruned(R"(inline void f(int overload) {} template <class T> void f(T* other) {}
template <class T> struct X { int begin() { return ranged; } int gone() { return 0; } virtual void is_virtual() {} ~X(); };
template <> struct X<char> { int specialised; }; template <class T> X<T>::~X() { outside(); }
template <class T> bool operator<(X<T> compares, int); template <int> int get(X<int> bound);
inline int operator""_km(unsigned long long suffix) { return 1; })",
             "void g(X<int> x) { f(1_km); auto& [a] = x; for (int i : x) {} }")
          .text;
  for (const char* word : {"overload", "other", "ranged", "is_virtual", "specialised", "outside",
                           "compares", "bound", "suffix"}) {
    EXPECT_THAT(text, HasSubstr(word));
  }
  EXPECT_THAT(text, Not(HasSubstr("gone")));
}

TEST(Pruning, BlindsPlacesOnlyWhereTheyAreRunTimeValuesOfTheHost) {
  constexpr std::string_view header =
      "void fail(const char*, int); constexpr int fold(const char*, int n) { return n; }\n"
      "template <int N> void sized(const char (&)[N], int);";
  const auto stays = [&](std::string_view source, Side side = Side::device) {
    return contains(pruned(header, source, side).text, "(\"u.cu\", 77");
  };
  EXPECT_FALSE(stays("void f() { fail(\"u.cu\", 77); }"));
  EXPECT_TRUE(stays("void f() { fail(\"u.cu\", 77); }", Side::host));
  EXPECT_THAT(
      pruned(header, R"(void f() { fail("at " "\"u.cu\"" ":" "77", 0); })", Side::device).text,
      ::testing::HasSubstr(R"("at " "file" ":" "1")"));
  EXPECT_FALSE(stays("struct R { R(const char*, int); }; static const R r(\"u.cu\", 77);"));
  EXPECT_FALSE(stays("struct R { ~R() { fail(\"u.cu\", 77); } };"));
  EXPECT_FALSE(stays("struct R { R(); }; R::R() { fail(\"u.cu\", 77); }"));
  EXPECT_TRUE(stays("struct R { constexpr R(const char*, int) {} }; const R r(\"u.cu\", 77);"));
  for (const char* source :
       {"DEVICE void f() { fail(\"u.cu\", 77); }",
        "DEVICE void f(); void f() { fail(\"u.cu\", 77); }",
        "struct R { DEVICE R() { fail(\"u.cu\", 77); } };",
        "struct R { DEVICE R(); }; R::R() { fail(\"u.cu\", 77); }",
        "DEVICE void f(); struct R { friend void f() { fail(\"u.cu\", 77); } };",
        "void f() { [] DEVICE () { fail(\"u.cu\", 77); }; }",
        "void f() { X<fold(\"u.cu\", 77)> x; }", "void f() { sized(\"u.cu\", 77); }",
        "constexpr void f() { fail(\"u.cu\", 77); }"}) {
    EXPECT_TRUE(stays(source)) << source;
  }
}

TEST(Marks, FollowADeclarationAndWhatItUsesButNotItsPlace) {
  const auto unchecked = [](std::string_view header) {
    return pruned(header, "int x = used(1);", Side::host).unchecked;
  };
  const std::string base =
      "inline int used(int x) { return x; } inline int idle() { return used(2); }";
  EXPECT_EQ(unchecked(base).size(), 1U);
  EXPECT_EQ(unchecked(base), unchecked("\n\n" + base));
  EXPECT_NE(unchecked(base), unchecked(replace_all(base, "int x", "char* x")));
  EXPECT_NE(unchecked(base), unchecked("#pragma nv_diag_suppress 177\n" + base));

  const std::string text = unit_of(base + " inline int other() { return 3; }", "int x = used(1);");
  const CheckText check = text_to_check(program_of(text), {Side::host}, unchecked(base));
  EXPECT_THAT(check.text, ::testing::AllOf(HasSubstr("idle"), HasSubstr("int used"),
                                           Not(HasSubstr("other")), Not(HasSubstr("used(1)"))));
}

TEST(DeviceCode, IsAnyAttributeThatIsNotKnownToBeTheHosts) {
  const auto first = [](std::string_view source) {
    const std::string text = unit_of("", source);
    return find_device_code(program_of(text)).first.value_or("none");
  };
  EXPECT_EQ(first("[[nodiscard]] __attribute__((host, used)) int f(const char* = \"device\");"),
            "none");
  EXPECT_EQ(first("void f() { [] __attribute ((__device__)) {}; }"), "device code at u.cu:2");
  EXPECT_EQ(first("[[gnu::global]] void f();"), "a kernel at u.cu:2");
  EXPECT_EQ(first("__attribute__((novel)) int x;"), "an unknown attribute at u.cu:2");
}

TEST(TokenTexts, AreRefusedPastTheNestingLimitOrOutOfBalance) {
  const auto nested = [](std::size_t depth) {
    return join(Words(depth, "namespace a {"), "") + std::string(depth, '}');
  };
  const std::string deepest = nested(TokenText::max_nesting);
  EXPECT_EQ(prune(program_of(deepest), {}).kept_tokens, 4 * TokenText::max_nesting);
  for (const std::string& text : {nested(TokenText::max_nesting + 1), std::string("(]"),
                                  std::string("{"), std::string("int a<:1:>;")}) {
    EXPECT_FALSE(TokenText::read(text));
  }
}

// Whatever the tokens, pruning ends, and only blanks: each line keeps its place and its columns.
TEST(Pruning, OnlyBlanksWhateverItIsGiven) {
  const Words words = split("template < > class struct enum typedef using namespace inline "
                            "constexpr static extern \"C\" operator "
                            "requires decltype friend virtual public : :: , ; ; ; = * & ~ -> ... "
                            "int void auto a b c T 1 KERNEL \n\n",
                            " ");
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string soup;
    std::string closers;
    for (int count = 0; count < 40 || !closers.empty(); ++count) {
      if (const unsigned choice = random() % 10; choice == 0 && count < 40) {
        const unsigned kind = random() % 3;
        soup += "({["[kind];
        closers += ")}]"[kind];
      } else if (choice < 3 && !closers.empty()) {
        soup += closers.back();
        closers.pop_back();
      } else {
        soup += words[random() % words.size()];
      }
      soup += ' ';
    }
    const std::string text = unit_of(soup, "a x;");
    const Program program = program_of(text);
    const PrunedText result = prune(program, {});
    ASSERT_TRUE(TokenText::read(result.text)) << text;
    ASSERT_TRUE(TokenText::read(text_to_check(program, {}, result.unchecked).text)) << text;
    for (std::string_view before = text, after = result.text; !before.empty();) {
      const std::string_view whole = take_line(before);
      const std::string_view left = take_line(after);
      ASSERT_TRUE(std::ranges::equal(left, whole.substr(0, left.size()), [](char is, char was) {
        return is == was || is == ' ';
      })) << text;
    }
  }
}

} // namespace
} // namespace nvcc_lite
