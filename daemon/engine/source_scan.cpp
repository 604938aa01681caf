#include "engine/source_scan.h"

#include "engine/lexing.h"

#include <cstring>

namespace nvcc_lite {
namespace {

constexpr auto npos = std::string_view::npos;

bool continues(std::string_view line) {
  return trim(line).ends_with('\\');
}

std::size_t end_of_comment(std::string_view text, std::size_t at) {
  if (text[at + 1] == '*') {
    const std::size_t end = find_in(text, "*/", at + 2);
    return end == npos ? text.size() : end + 2;
  }
  std::size_t end = std::min(text.find('\n', at), text.size());
  while (end < text.size() && continues(text.substr(at, end - at))) {
    at = end;
    end = std::min(text.find('\n', at + 1), text.size());
  }
  return end;
}

// Overwrites comments with spaces, so that lines and columns stay.
void blank_comments(std::string& text, Hasher& code) {
  for (std::size_t at = 0; (at += std::strcspn(&text[at], "/\"'")) < text.size();) {
    if (text[at] == '"' || text[at] == '\'') {
      at = skip_literal(text, at);
    } else if (text[at] == '/' && (text[at + 1] == '/' || text[at + 1] == '*')) {
      const std::size_t end = end_of_comment(text, at);
      const std::string_view comment(&text[at], end - at);
      const bool marks_fall_through = contains_any(comment, {"all", "ALL"}) &&
                                      contains_any(comment, {"thr", "Thr", "THR"}) &&
                                      contains(to_lower(comment), "fall");
      if (marks_fall_through) {
        code.update_field(comment);
      }
      std::replace_if(
          &text[at], &text[end], [](char c) { return c != '\n'; }, ' ');
      text[at] = marks_fall_through ? '@' : ' ';
      at = end;
    } else {
      ++at;
    }
  }
}

std::string_view take_identifier(std::string_view& text) {
  text = trim(text);
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_identifier_char) - text.begin());
  const std::string_view word = text.substr(0, length);
  text = trim(text.substr(length));
  return word;
}

bool add_header(std::string_view text, SourceScan& scan) {
  const bool quoted = text.starts_with('"');
  const std::size_t end = quoted || text.starts_with('<') ? text.find(quoted ? '"' : '>', 1) : npos;
  if (end != npos) {
    scan.headers.push_back({std::string(text.substr(1, end - 1)), quoted});
  }
  return end != npos;
}

// Libraries wrap __has_include in macros of their own, and name them after it.
bool names_a_probe(std::string_view identifier) {
  return contains(to_lower(identifier), "has_include");
}

void scan_probes(std::string_view rest, bool inside_wrapper, SourceScan& scan) {
  if (!contains_any(rest, {"_include", "_INCLUDE"})) {
    return;
  }
  while (!rest.empty()) {
    const std::string_view word = take_identifier(rest);
    if (word.empty()) {
      rest.remove_prefix(rest.empty() ? 0 : 1);
    } else if (rest.starts_with('(') && names_a_probe(word) &&
               !add_header(trim(rest.substr(1)), scan) && !inside_wrapper) {
      scan.untracked_lookup = true;
    }
  }
}

void scan_directive(std::string_view rest, SourceScan& scan) {
  const std::string_view name = take_identifier(rest);
  if (is_one_of(name, {"include", "include_next", "import"})) {
    scan.computed_include |= !add_header(rest, scan);
  } else if (name == "embed" || contains(rest, "__has_embed(") ||
             (name == "pragma" && contains(rest, " dependency "))) {
    scan.untracked_lookup = true;
  } else if (name == "define") {
    const bool wrapper = names_a_probe(take_identifier(rest));
    scan_probes(rest, wrapper, scan);
  } else if (name == "if" || name == "elif") {
    scan_probes(rest, false, scan);
  }
}

} // namespace

SourceScan scan_source(std::string text) {
  SourceScan scan;
  Hasher code;
  blank_comments(text, code);
  scan.mentions_clock = contains_any(text, {"__DATE__", "__TIME__", "__TIMESTAMP__"});

  std::string_view rest = text;
  rest.remove_prefix(rest.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    const std::string_view content = trim(line);
    if (content.starts_with('#') || content.starts_with("%:")) {
      std::string directive(content.substr(content[0] == '#' ? 1 : 2));
      while (directive.ends_with('\\') && !rest.empty()) {
        directive.back() = ' ';
        directive += trim(take_line(rest));
      }
      scan_directive(directive, scan);
    } else if (!content.empty()) {
      code.update_field(line.substr(0, content.data() + content.size() - line.data()));
    }
  }
  scan.code = code.digest();
  scan.headers.shrink_to_fit();
  return scan;
}

} // namespace nvcc_lite
