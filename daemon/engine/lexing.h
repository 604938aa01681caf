// Reading C and C++ literals, for the scanners of source, preprocessed text and PTX.
#pragma once

#include "common/text.h"

namespace nvcc_lite {

// The identifier or number that ends just before `at`.
inline std::string_view word_before(std::string_view text, std::size_t at) {
  std::size_t start = at;
  while (start > 0 && is_identifier_char(text[start - 1])) {
    --start;
  }
  return text.substr(start, at - start);
}

// `text[at]` is a quote of either kind. Returns the position after its literal. Only a raw string
// passes the end of a line, since skipped text and #error lines may hold a lone apostrophe.
inline std::size_t skip_literal(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string_view prefix = word_before(text, at);
  if (quote == '\'' && !is_one_of(prefix, {"", "L", "u", "U", "u8", "case", "return"})) {
    return at + 1; // A digit separator, or English.
  }
  if (quote == '"' && is_one_of(prefix, {"R", "LR", "uR", "UR", "u8R"})) {
    constexpr std::size_t longest_delimiter = 16;
    const std::size_t length = text.substr(at + 1, longest_delimiter + 1).find('(');
    if (length != std::string_view::npos) {
      const std::string closing = ')' + std::string(text.substr(at + 1, length)) + '"';
      const std::size_t end = find_in(text, closing, at + length + 2);
      return end == std::string_view::npos ? text.size() : end + closing.size();
    }
  }
  for (++at; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == quote) {
      return at + 1;
    }
    if (text[at] == '\\') {
      at += text.substr(at + 1, 2) == "\r\n" ? 2 : 1;
    }
  }
  return std::min(at, text.size());
}

// A file's name, from between the quotes of a line marker or a directive.
inline std::string unescape(std::string_view text) {
  std::string name;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      name.push_back(text[at]);
    } else if (unsigned code = 0; at + 3 < text.size() && is_digit(text[at + 1])) {
      std::from_chars(&text[at + 1], &text[at + 1] + 3, code, 8);
      name.push_back(static_cast<char>(code));
      at += 3;
    } else {
      const char escaped = text[++at];
      name.push_back(escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped);
    }
  }
  return name;
}

} // namespace nvcc_lite
