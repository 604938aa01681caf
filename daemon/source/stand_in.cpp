#include "source/stand_in.h"

#include "source/lexer.h"

namespace nvcc_lite {
namespace {

using Kind = Token::Kind;

//   module    := {statement}
//   statement := directive newline | head ";" | head "=" value ";" | head "{" ... "}"
class StatementReader {
public:
  explicit StatementReader(std::string_view ptx) : lexer_(ptx) {}

  // What stands for the next statement, which may be nothing. No value after the last.
  std::optional<std::string> next() {
    std::string head;
    for (const char* done = nullptr; const Token token = lexer_.next();) {
      const bool ends_directive =
          token.kind == Kind::newline &&
          starts_with_any(head, {".version", ".target", ".address_size", ".file"});
      if (ends_directive) {
        return head.starts_with(".file") ? "" : head + '\n';
      }
      if (token.is("{")) {
        skip_block();
        return head.starts_with(".section") ? "" : head + "\n{\n\ttrap;\n}\n";
      }
      if (token.is(";") || token.is("=")) {
        const std::string value = token.is("=") ? read_value() : "";
        return is_needed(head) ? head + value + ";\n" : "";
      }
      if (token.kind != Kind::newline && token.kind != Kind::comment) {
        head.append(head.empty() || token.text.data() == done ? "" : " ").append(token.text);
        done = token.text.data() + token.text.size();
      }
    }
    return std::nullopt;
  }

private:
  // cicc numbers the variables with a "$" as it goes, so a real object may use the name otherwise.
  static bool is_needed(std::string_view head) {
    return !head.starts_with(".extern") &&
           (contains_any(head, {".func", ".entry", ".alias"}) || !contains(head, "$"));
  }

  void skip_block() {
    for (int depth = 1; depth > 0;) {
      const Token token = lexer_.next();
      depth = !token ? 0 : depth + (token.is("{") ? 1 : token.is("}") ? -1 : 0);
    }
  }

  // A value that holds an address is left out, so the variable starts as null.
  std::string read_value() {
    std::string value = " = ";
    bool has_address = false;
    for (Token token = lexer_.next(); token && !token.is(";"); token = lexer_.next()) {
      has_address |= token.kind == Kind::identifier;
      value += token.text;
    }
    return has_address ? "" : value;
  }

  Lexer lexer_;
};

} // namespace

std::string stand_in_for_ptx(std::string_view ptx) {
  std::string text;
  StatementReader reader(ptx);
  while (const auto statement = reader.next()) {
    text += *statement;
  }
  return text;
}

} // namespace nvcc_lite
