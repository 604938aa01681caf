// Splits C and C++ text into preprocessing tokens. It serves sources, preprocessed text and PTX.
//
// Two things differ from the standard. ">>" is two tokens, as in a template's arguments. A
// backslash at the end of a line is a token of its own, also where it would join two words.
#pragma once

#include "common/text.h"

#include <cstdint>

namespace nvcc_lite {

struct Token {
  enum class Kind : std::uint8_t {
    identifier,
    number,
    string, // With its prefix and suffix, as is a character.
    character,
    punctuator,
    comment,
    splice,
    newline,
    end,
  };

  Kind kind = Kind::end;
  std::string_view text{};

  explicit operator bool() const { return kind != Kind::end; }
  bool is(std::string_view spelling) const { return text == spelling; }
};

class Lexer {
public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next();

private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  std::size_t splice_length() const;
  Token::Kind read();
  void skip_word();
  void skip_number();
  void skip_comment();
  void skip_punctuator();
  Token::Kind read_quoted();
  Token::Kind read_word();

  std::string_view text_;
  std::size_t at_ = 0;
};

// The bytes of a plain string token, such as a file's name in a line marker.
std::string string_value(std::string_view token);

} // namespace nvcc_lite
