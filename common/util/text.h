// Small operations on strings and lists of words.
#pragma once

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nvcc_lite {

using Words = std::vector<std::string>;

inline constexpr std::string_view whitespace = " \t\r\n\v\f";

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_identifier_char(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// Like string_view::find, and several times faster on megabytes of text.
std::size_t find_in(std::string_view text, std::string_view needle, std::size_t from = 0);
bool contains(std::string_view text, std::string_view needle);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> needles);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Removes the first line from `text` and returns it without its newline.
std::string_view take_line(std::string_view& text);

// Splits at any of `separators` and drops empty pieces.
Words split(std::string_view text, std::string_view separators = whitespace);
std::string join(const Words& words, std::string_view separator);

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = std::from_chars(begin, end, value);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

template <typename List, typename Item>
bool has(const List& list, const Item& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

template <typename Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <typename Item>
void append_new(std::vector<Item>& list, const Item& item) {
  if (!has(list, item)) {
    list.push_back(item);
  }
}

} // namespace nvcc_lite
