#include "source/token_text.h"

#include "source/lexer.h"

namespace nvcc_lite {
namespace {

using enum Symbol;

const std::vector<std::pair<Symbol, Words>> keywords{
    {void_, {"void"}},
    {builtin_type,
     split("bool char char8_t char16_t char32_t wchar_t short int long signed unsigned float "
           "double __int128 __signed__ __signed _Complex __complex__")},
    {auto_, {"auto"}},
    {const_, {"const", "__const", "__const__"}},
    {qualifier, {"volatile", "__volatile__", "__restrict", "__restrict__"}},
    {typeof_, {"decltype", "__decltype", "__typeof", "__typeof__", "__underlying_type"}},
    {class_key, {"class", "struct", "union"}},
    {enum_, {"enum"}},
    {typename_, {"typename"}},
    {static_, {"static"}},
    {extern_, {"extern"}},
    {inline_, {"inline", "__inline", "__inline__"}},
    {constexpr_, {"constexpr", "consteval"}},
    {virtual_, {"virtual"}},
    {explicit_, {"explicit"}},
    {friend_, {"friend"}},
    {typedef_, {"typedef"}},
    {storage, {"thread_local", "__thread", "mutable", "constinit", "register"}},
    {template_, {"template"}},
    {namespace_, {"namespace"}},
    {using_, {"using"}},
    {operator_, {"operator"}},
    {requires_, {"requires"}},
    {concept_, {"concept"}},
    {static_assert_, {"static_assert", "_Static_assert"}},
    {access, {"public", "protected", "private"}},
    {attribute, {"__attribute__", "__attribute", "__declspec"}},
    {alignas_, {"alignas"}},
    {asm_, {"asm", "__asm", "__asm__"}},
    {extension, {"__extension__"}},
    {exception_spec, {"noexcept", "throw"}},
    {try_, {"try"}},
    {catch_, {"catch"}},
    {return_, {"return"}},
};

constexpr auto single_punctuators = [] {
  constexpr std::string_view characters = "([{)]};,: <>= *&  ~.";
  std::array<Symbol, 256> table{};
  table.fill(other);
  for (std::size_t index = 0; index < characters.size(); ++index) {
    table[characters[index]] = Symbol(static_cast<std::size_t>(open_paren) + index);
  }
  return table;
}();

// `end` for a digraph.
Symbol punctuator(std::string_view text) {
  if (text.size() == 1) {
    return single_punctuators[static_cast<unsigned char>(text[0])];
  }
  return text == "::"                                      ? scope
         : text == "->"                                    ? arrow
         : text == "&&"                                    ? and_
         : text == "||"                                    ? or_
         : text == "..."                                   ? ellipsis
         : is_one_of(text, {"<%", "%>", "<:", ":>", "%:"}) ? end
                                                           : other;
}

} // namespace

TokenText::TokenText(std::string_view text) : text_(text), files_(1) {
  for (const auto& [symbol, spellings] : keywords) {
    for (const std::string& spelling : spellings) {
      symbols_.emplace(spelling, symbol);
    }
  }
  constexpr std::size_t usual_bytes_per_token = 4;
  constexpr std::size_t usual_bytes_per_line = 32;
  tokens_.reserve(text.size() / usual_bytes_per_token);
  lines_.reserve(text.size() / usual_bytes_per_line);
}

bool TokenText::add_tokens(std::string_view line, std::vector<TokenIndex>& open) {
  Lexer lexer(line);
  while (const Token token = lexer.next()) {
    Symbol symbol = token.kind == Token::Kind::number   ? number
                    : token.kind == Token::Kind::string ? string
                                                        : other;
    if (token.kind == Token::Kind::identifier) {
      const auto [known, added] = symbols_.try_emplace(token.text, Symbol{symbol_count_});
      symbol_count_ += added ? 1 : 0;
      symbol = known->second;
    } else if (token.kind == Token::Kind::punctuator) {
      symbol = punctuator(token.text);
    }
    if (symbol >= close_paren && symbol <= close_brace) {
      if (open.empty() || static_cast<int>(symbol) - static_cast<int>((*this)[open.back()]) != 3) {
        return false;
      }
      tokens_[open.back()].extent = size();
      open.pop_back();
    } else if (symbol >= open_paren && symbol <= open_brace) {
      open.push_back(size());
    }
    if (symbol == end || token.kind >= Token::Kind::comment || open.size() > max_nesting) {
      return false;
    }
    tokens_.push_back({static_cast<std::uint32_t>(token.text.data() - text_.data()), symbol,
                       static_cast<std::uint32_t>(token.text.size())});
  }
  return true;
}

std::optional<TokenText> TokenText::read(std::string_view text) {
  if (text.size() > max_bytes) {
    return std::nullopt;
  }
  TokenText table(text);
  boost::unordered_flat_map<std::string, std::uint32_t> indices;
  std::uint32_t file = 0;
  std::vector<TokenIndex> open;
  TextReader reader(text);
  while (const auto line = reader.next()) {
    if (line->names_file) {
      if (file == 0 || table.files_[file] != reader.file()) {
        const auto [known, added] = indices.try_emplace(reader.file(), table.files_.size());
        if (added) {
          table.files_.push_back(reader.file());
          table.system_.push_back(false);
        }
        file = known->second;
      }
      table.system_[file] = line->enters || line->leaves ? reader.system() : table.system_[file];
    } else if (line->kind == TextLine::Kind::tokens) {
      const auto begin = static_cast<std::uint32_t>(line->text.data() - text.data());
      const bool directive = trim(line->text).starts_with('#');
      table.lines_.push_back({begin, static_cast<std::uint32_t>(begin + line->text.size()),
                              table.size(), file, line->number, directive, reader.in_source()});
      if (!directive && !table.add_tokens(line->text, open)) {
        return std::nullopt;
      }
    }
  }
  return open.empty() ? std::optional(std::move(table)) : std::nullopt;
}

Symbol TokenText::find(std::string_view word) const {
  const auto found = symbols_.find(word);
  return found == symbols_.end() ? end : found->second;
}

const TokenText::Line& TokenText::line_of(TokenIndex at) const {
  return *(std::ranges::upper_bound(lines_, at, {}, &Line::first) - 1);
}

} // namespace nvcc_lite
