// A preprocessed text as a table of tokens, with its words numbered and its brackets matched.
#pragma once

#include "source/preprocessed.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <span>

namespace nvcc_lite {

// What a token is. Each identifier that is no keyword has a number from `first_name` on.
enum class Symbol : std::uint32_t {
  // clang-format off
  end, other, number, string,
  open_paren, open_bracket, open_brace, close_paren, close_bracket, close_brace,
  semicolon, comma, colon, scope, less, greater, assign, arrow, star, ampersand, and_, or_, tilde,
  dot, ellipsis,
  void_, builtin_type, auto_, const_, qualifier, typeof_, class_key, enum_, typename_,
  static_, extern_, inline_, constexpr_, virtual_, explicit_, friend_, typedef_, storage,
  template_, namespace_, using_, operator_, requires_, concept_, static_assert_, access,
  attribute, alignas_, asm_, extension, exception_spec, try_, catch_, return_,
  first_name,
  // clang-format on
};

inline bool is_name(Symbol symbol) {
  return symbol >= Symbol::first_name;
}

// Who answers for a file's code, from nearest to the user to furthest. Code compares them.
enum class Origin : std::uint8_t {
  source,   // The unit's own file.
  user,     // Another that is no system header.
  library,  // A system header from elsewhere than the next two.
  toolkit,  // The CUDA toolkit's.
  standard, // The host compiler's, and the C library's.
};

using TokenIndex = std::uint32_t;

struct TokenRange {
  TokenIndex begin = 0;
  TokenIndex end = 0;
};

class TokenText {
public:
  static constexpr std::size_t max_bytes = std::size_t{1} << 30;
  static constexpr std::size_t max_nesting = 256;

  // A line with tokens, or a directive, which has none.
  struct Line {
    std::uint32_t begin = 0; // Offsets in the text.
    std::uint32_t end = 0;
    TokenIndex first = 0; // For a directive, the token after it.
    std::uint32_t file = 0;
    std::uint32_t number = 0;
    bool directive = false;

    bool in_source = false;
  };

  // Nothing for a text past a limit, with digraphs, or with brackets that do not match.
  static std::optional<TokenText> read(std::string_view text);

  std::string_view text() const { return text_; }
  TokenIndex size() const { return static_cast<TokenIndex>(tokens_.size()); }
  // `end` past the last token.
  Symbol operator[](TokenIndex at) const { return at < size() ? tokens_[at].symbol : Symbol::end; }
  bool opens(TokenIndex at) const {
    return (*this)[at] >= Symbol::open_paren && (*this)[at] <= Symbol::open_brace;
  }
  // The token after this one, or after the group that it opens.
  TokenIndex after(TokenIndex at) const { return (opens(at) ? tokens_[at].extent : at) + 1; }
  std::string_view spelling(TokenIndex at) const {
    return at < size() ? std::string_view(text_.data() + tokens_[at].offset,
                                          opens(at) ? 1 : tokens_[at].extent)
                       : "";
  }

  std::size_t symbol_count() const { return symbol_count_; }
  Symbol find(std::string_view word) const; // `end` if the text does not have it.

  const std::vector<Line>& lines() const { return lines_; }
  const Line& line_of(TokenIndex at) const;
  std::string_view text_of(const Line& line) const {
    return text_.substr(line.begin, line.end - line.begin);
  }
  const Words& files() const { return files_; }
  // Going by the markers that enter it or return to it. Others also follow where macros come from.
  bool is_system(std::uint32_t file) const { return system_[file]; }

private:
  struct Entry {
    std::uint32_t offset;
    Symbol symbol;
    std::uint32_t extent; // Its length, or for an opening bracket the index of its partner.
  };

  explicit TokenText(std::string_view text);
  bool add_tokens(std::string_view line, std::vector<TokenIndex>& open);

  std::string_view text_;
  std::vector<Entry> tokens_;
  std::vector<Line> lines_;
  Words files_;
  std::vector<bool> system_{false};
  boost::unordered_flat_map<std::string_view, Symbol> symbols_;
  std::uint32_t symbol_count_ = static_cast<std::uint32_t>(Symbol::first_name);
};

} // namespace nvcc_lite
