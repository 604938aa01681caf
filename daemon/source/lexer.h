// Splits C and C++ text into preprocessing tokens. It serves sources, preprocessed text and PTX.
//
// Two things differ from the standard. ">>" is two tokens, as in a template's arguments. A
// backslash at the end of a line is a token of its own, also where it would join two words.
#pragma once

#include "common/util/text.h"

#include <array>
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

  // Nine tokens in ten are plain words or single characters, and are read without a call.
  Token next() {
    std::size_t start = at_;
    while (start < text_.size() && text_[start] == ' ') {
      ++start;
    }
    const Class first = start < text_.size() ? class_at(start) : Class::other;
    std::size_t end = start + 1;
    while (first == Class::letter && end < text_.size() && class_at(end) <= Class::digit) {
      ++end;
    }
    if (first == Class::single ||
        (first == Class::letter && (end == text_.size() || class_at(end) != Class::joins))) {
      at_ = end;
      return {first == Class::single ? Token::Kind::punctuator : Token::Kind::identifier,
              {text_.data() + start, end - start}};
    }
    at_ = start;
    return next_of_any_kind();
  }

private:
  // A `single` character is a whole token. One that `joins` may continue a word's token.
  enum class Class : std::uint8_t { letter, digit, single, joins, other };
  static const std::array<Class, 256> classes;

  Class class_at(std::size_t at) const { return classes[static_cast<unsigned char>(text_[at])]; }
  bool at_word_character(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() && class_at(at_ + ahead) <= Class::digit;
  }
  Token next_of_any_kind();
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
