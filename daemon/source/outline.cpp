#include "source/outline.h"

#include "source/lexer.h"

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

namespace nvcc_lite {
namespace {

using Kind = Token::Kind;

void sort_uniquely(std::vector<NameHash>& names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  names.shrink_to_fit();
}

bool marks_fall_through(std::string_view comment) {
  return contains_any(comment, {"all", "ALL"}) && contains_any(comment, {"thr", "Thr", "THR"}) &&
         contains(to_lower(comment), "fall");
}

std::string_view indentation_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t\r\f\v"));
}

class Outliner {
public:
  explicit Outliner(std::string_view text) : text_(text) {}

  Outline read() && {
    Lexer lexer(text_);
    const char* start = text_.data();
    for (Token token{Kind::newline}; token;) {
      token = lexer.next();
      if (token.kind == Kind::newline || !token) {
        read_line({start, token.text.begin()});
        start = token.text.data() + token.text.size();
      } else if (token.kind == Kind::splice) {
        opaque_ |= joins_words(token.text);
      } else if (token.kind != Kind::comment || marks_fall_through(token.text)) {
        tokens_.push_back(token);
      }
    }
    // Trigraphs and joined words are read here otherwise than a compiler may read them.
    if (opaque_ || contains_any(text_, {"?\?/", "?\?="})) {
      code_ = text_;
      outline_.reads_clock = outline_.computes_includes = true;
    }
    outline_.code = Digest::of(code_);
    sort_uniquely(outline_.names);
    return std::move(outline_);
  }

private:
  bool joins_words(std::string_view splice) const {
    const auto at = static_cast<std::size_t>(splice.data() - text_.data());
    const auto sticks = [&](std::size_t place) {
      return place < text_.size() &&
             (is_identifier_char(text_[place]) || contains("/*#", text_.substr(place, 1)));
    };
    return sticks(at - 1) && sticks(at + splice.size());
  }

  void read_line(std::string_view line) {
    if (tokens_.size() > 1 && (tokens_[0].is("#") || tokens_[0].is("%:"))) {
      read_directive(line);
      between_.emplace_back("#"); // For clang, any directive excuses an indentation.
    } else if (!tokens_.empty()) {
      read_code(line);
    } else {
      for (std::string_view rest = line; !rest.empty();) {
        if (const std::string_view comment = take_line(rest); !trim(comment).empty()) {
          between_.push_back(indentation_of(comment));
        }
      }
    }
    tokens_.clear();
  }

  // gcc calls no indentation misleading where a line in between, even a comment, stands further
  // left.
  void note_lines_between(std::string_view indentation) {
    const std::string_view least =
        indentation.size() < indentation_.size() ? indentation : indentation_;
    for (const std::string_view other : between_) {
      if (!other.starts_with(least)) {
        code_.append(other).push_back('\r');
      }
    }
    between_.clear();
    indentation_ = indentation;
  }

  void read_code(std::string_view line) {
    note_lines_between(indentation_of(line));
    // What lies between the tokens stays, since it sets their columns.
    code_.append(line.begin(), tokens_.back().text.end()).push_back('\n');
    append(outline_.names, names_from(0));
  }

  std::vector<NameHash> names_from(std::size_t first) {
    std::vector<NameHash> names;
    for (const Token& token : std::span(tokens_).subspan(std::min(first, tokens_.size()))) {
      if (token.kind == Kind::identifier) {
        names.push_back(hash_name(token.text));
        outline_.reads_clock |= is_one_of(token.text, {"__DATE__", "__TIME__", "__TIMESTAMP__"});
      }
      if (token.kind == Kind::string && contains(token.text, "GCC ")) {
        note_pragma(token.text); // It may be the operand of _Pragma.
      }
    }
    return names;
  }

  void note_pragma(std::string_view text) {
    outline_.changes_target |= contains_any(text, {"GCC target", "GCC optimize"});
    outline_.compares_times |= contains(text, "GCC dependency");
  }

  void read_directive(std::string_view line) {
    std::string text;
    for (const Token& token : tokens_) {
      const bool apart = &token != tokens_.data() && (&token - 1)->text.end() != token.text.begin();
      text.append(apart ? " " : "").append(token.text);
    }
    const std::string_view name = tokens_[1].text;
    const bool includes = is_one_of(name, {"include", "include_next", "import"});
    if (contains(text, "/") || (includes && contains(line, "//"))) {
      outline_.paths.append(line).push_back('\n');
    }
    if (is_one_of(name, {"define", "undef"}) && tokens_.size() > 2) {
      outline_.macros.push_back({hash_name(tokens_[2].text), Digest::of(text), names_from(3)});
      sort_uniquely(outline_.macros.back().body);
    } else if (!includes) {
      note_pragma(text);
      append(outline_.names, names_from(2));
      code_.append(text).push_back('\n');
    } else if (tokens_.size() > 2 && tokens_[2].kind == Kind::identifier) {
      outline_.computes_includes = true;
      append(outline_.names, names_from(2));
    }
  }

  std::string_view text_;
  Outline outline_;
  std::vector<Token> tokens_;
  std::string code_;
  std::string_view indentation_;
  std::vector<std::string_view> between_;
  bool opaque_ = false;
};

// From each macro's name to its definitions. There are thousands, so they must not each allocate.
using Definitions =
    boost::unordered_flat_map<NameHash, boost::container::small_vector<const Outline::Macro*, 2>>;

Definitions unused_macros(std::span<const Outline* const> files) {
  Definitions unused;
  std::size_t count = 0;
  for (const Outline* file : files) {
    count += file->macros.size();
  }
  unused.reserve(count);
  std::vector<NameHash> named;
  for (const Outline* file : files) {
    for (const Outline::Macro& macro : file->macros) {
      unused[macro.name].push_back(&macro);
    }
    append(named, file->names);
  }
  while (!named.empty()) {
    const auto used = unused.find(named.back());
    named.pop_back();
    if (used != unused.end()) {
      for (const Outline::Macro* definition : used->second) {
        append(named, definition->body);
      }
      unused.erase(used);
    }
  }
  return unused;
}

} // namespace

NameHash hash_name(std::string_view identifier) {
  return static_cast<NameHash>(std::hash<std::string_view>()(identifier));
}

Outline outline_of(std::string_view text) {
  return Outliner(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0)).read();
}

Digest digest_of_used_macros(std::span<const Outline* const> files) {
  const Definitions unused = unused_macros(files);
  Hasher hasher;
  for (const Outline* file : files) {
    for (const Outline::Macro& macro : file->macros) {
      if (!unused.contains(macro.name)) {
        hasher.update(macro.text);
      }
    }
    hasher.update_field("");
  }
  return hasher.digest();
}

} // namespace nvcc_lite
