#include "source/top_level.h"

#include "source/lexer.h"
#include "source/preprocessed.h"

namespace nvcc_lite {
namespace {

class Nesting {
public:
  bool is_at_top() const {
    return brackets_ == 0 && conditions_ == 0 && visibilities_ == 0 && after_declaration_;
  }

  void take_tokens(std::string_view line) {
    Lexer lexer(line);
    while (const Token token = lexer.next()) {
      if (token.kind == Token::Kind::comment) {
        continue;
      }
      if (token.kind == Token::Kind::punctuator) {
        brackets_ += is_one_of(token.text, {"(", "[", "{", "<:", "<%"}) ? 1 : 0;
        brackets_ -= is_one_of(token.text, {")", "]", "}", ":>", "%>"}) ? 1 : 0;
      }
      after_declaration_ = token.is(";") || token.is("}");
    }
  }

  // False for one that no cut may follow.
  bool take_directive(std::string_view line) {
    if (line.starts_with("#if")) {
      ++conditions_;
    } else if (line.starts_with("#endif")) {
      --conditions_;
    } else if (line.starts_with("#pragma GCC visibility ")) {
      visibilities_ += contains(line, " push") ? 1 : -1;
    } else {
      // A warning that is turned on only here would be lost, and nobody would notice.
      return starts_with_any(line, {"#define ", "#undef ", "#include ", "#else", "#elif",
                                    "#pragma unroll", "#pragma GCC unroll",
                                    "#pragma GCC diagnostic ignored", "#pragma GCC diagnostic push",
                                    "#pragma GCC diagnostic pop"});
    }
    return true;
  }

private:
  int brackets_ = 0;
  int conditions_ = 0;
  int visibilities_ = 0;
  bool after_declaration_ = false;
};

} // namespace

std::vector<std::size_t> find_top_level_lines(std::string_view generated) {
  std::vector<std::size_t> offsets;
  Nesting nesting;
  DisabledBlocks disabled;
  TextReader reader(generated);
  while (const auto line = reader.next()) {
    if (nesting.is_at_top() && !disabled.is_open()) {
      offsets.push_back(line->text.data() - generated.data());
    }
    const bool was_disabled = disabled.is_open();
    if (line->kind != TextLine::Kind::tokens || disabled.hides(line->text)) {
      continue;
    }
    if (was_disabled) {
      nesting.take_directive("#if 1"); // This is the "#else" of an "#if 0".
    } else if (const std::string_view text = trim(line->text); !text.starts_with('#')) {
      nesting.take_tokens(text);
    } else if (!nesting.take_directive(text)) {
      break;
    }
  }
  return offsets;
}

std::string diagnostic_pragmas_in(std::string_view generated) {
  std::string pragmas;
  DisabledBlocks disabled;
  TextReader reader(generated);
  while (const auto line = reader.next()) {
    if (line->kind == TextLine::Kind::tokens && !disabled.hides(line->text) &&
        trim(line->text).starts_with("#pragma GCC diagnostic ")) {
      pragmas.append(line->text).push_back('\n');
    }
  }
  return pragmas;
}

} // namespace nvcc_lite
