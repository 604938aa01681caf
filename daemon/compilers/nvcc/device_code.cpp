#include "compilers/nvcc/device_code.h"

#include "common/paths.h"
#include "engine/lexing.h"
#include "engine/preprocessed.h"

#include <fmt/core.h>

namespace nvcc_lite {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view device_mark = "__attribute__((device))";
constexpr std::string_view host_mark = "__attribute__((host))";

enum class Origin : std::uint8_t { toolkit, system, user };

// The token lines run together, since a marker may stand in the middle of a declaration.
class Tokens {
public:
  struct Line {
    std::size_t start;
    unsigned number;
    std::uint32_t file;
  };

  Tokens(std::string_view preprocessed, const OwnedByToolkit& owned) {
    text.reserve(preprocessed.size());
    TextReader reader(preprocessed);
    while (const auto line = reader.next()) {
      if (files_.empty() || (line->names_file && reader.file() != files_.back().first)) {
        files_.emplace_back(reader.file(), owned(reader.file()) ? Origin::toolkit
                                           : reader.system()    ? Origin::system
                                                                : Origin::user);
      }
      if (line->kind == TextLine::Kind::tokens && !line->text.starts_with('#')) {
        lines_.push_back(
            {text.size(), line->number, static_cast<std::uint32_t>(files_.size() - 1)});
        text.append(line->text).push_back('\n');
      }
    }
  }

  Origin origin(std::size_t at) const { return files_[line_of(at).file].second; }
  std::string place(std::size_t at) const {
    return fmt::format("{}:{}", file_name(files_[line_of(at).file].first), line_of(at).number);
  }

  std::string text;

private:
  const Line& line_of(std::size_t at) const {
    return *std::prev(std::ranges::upper_bound(lines_, at, {}, &Line::start));
  }

  std::vector<std::pair<std::string, Origin>> files_;
  std::vector<Line> lines_;
};

std::size_t skip_space(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of(whitespace, at), text.size());
}

std::string_view name_before(std::string_view text, std::size_t at) {
  return word_before(text, text.substr(0, at).find_last_not_of(whitespace) + 1);
}

// `text[at]` opens a parenthesis. Returns the position after the one that closes it.
std::size_t skip_group(std::string_view text, std::size_t at) {
  for (int depth = 0; (at = text.find_first_of("()\"'", at)) != npos;) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    at = text[at] == '(' || text[at] == ')' ? at + 1 : skip_literal(text, at);
    if (depth == 0) {
      return at;
    }
  }
  return text.size();
}

// In "T x(y);" only the meaning of y tells a function from a variable.
bool lists_parameters(std::string_view inside) {
  // No expression starts with "const", or with two names in a row.
  const auto declares = [](std::string_view item) {
    const Words words = split(item.substr(0, item.find('=')));
    const auto is_name = [](const std::string& word) {
      return !is_digit(word[0]) && !is_one_of(word, {"sizeof", "not", "compl", "new"}) &&
             std::ranges::all_of(word, [](char c) { return is_identifier_char(c) || c == ':'; });
    };
    return !words.empty() &&
           (is_one_of(words[0], {"const", "void", "int", "unsigned", "float", "double"}) ||
            (words.size() == 2 && is_name(words[0]) && is_name(words[1])));
  };
  const std::size_t nested = inside.find_first_of("(<{\"'");
  Words items = split(inside.substr(0, nested), ",");
  if (nested != npos && !items.empty() && !trim(items.back()).starts_with("const ")) {
    items.pop_back(); // It may be a cast, as in "int x(int(5))".
  }
  return trim(inside).empty() || std::ranges::any_of(items, declares);
}

// As in "T (min)(T, T)", which keeps a macro of that name away.
bool guards_a_name(std::string_view text) {
  const std::size_t end = text.find(')');
  return end != npos &&
         (text.starts_with("(operator") ||
          std::ranges::all_of(text.substr(1, end - 1), is_identifier_char)) &&
         text.substr(skip_space(text, end + 1)).starts_with('(');
}

bool names_an_operator(std::string_view text) {
  constexpr std::string_view keyword = "operator";
  const std::size_t at = text.rfind(keyword);
  return at != npos && at + keyword.size() < text.size() && word_before(text, at).empty() &&
         !is_identifier_char(text[at + keyword.size()]);
}

struct Declaration {
  bool function = false;
  bool for_host = false;
  bool lambda = false;
  std::string_view name{};
};

// Reads the declaration that holds the __device__ at `mark`.
Declaration read_declaration(std::string_view text, std::size_t mark, bool trusted) {
  const std::size_t start = text.find_last_of(";{}]", mark) + 1;
  Declaration found{false, false,
                    start > 1 && text[start - 1] == ']' && text.substr(start - 2, 2) != "]]"};
  int angles = 0;
  std::size_t at = mark;
  while ((at = text.find_first_of("(=;[{,<>", at)) != npos) {
    found.name = name_before(text, at);
    const char c = text[at];
    if (names_an_operator(text.substr(mark, at + 1 - mark))) {
      found.name = "operator";
      found.function = true;
      break;
    }
    if (c == '(' && (angles > 0 || guards_a_name(text.substr(at)) ||
                     is_one_of(found.name, {"__attribute__", "decltype", "__decltype", "alignas",
                                            "explicit", "__typeof__"}))) {
      at = skip_group(text, at);
    } else if (angles > 0 && is_one_of(text.substr(at, 2), {">=", "<=", "<<"})) {
      at += 2;
    } else if (text.substr(at, 2) == "[[") {
      at = text.find("]]", at);
    } else if (c == '<' || c == '>' || (angles > 0 && c != ';' && c != '{')) {
      angles += c == '<' ? 1 : c == '>' ? -1 : 0;
      ++at;
    } else {
      const std::size_t end = c == '(' ? skip_group(text, at) : at + 2;
      const std::string_view inside = text.substr(at + 1, end - at - 2);
      const std::string_view after = text.substr(skip_space(text, end));
      found.function =
          c == '(' && !starts_with_any(trim(inside), {"*", "&", "("}) &&
          !starts_with_any(after, {"(", "["}) &&
          (trusted || lists_parameters(inside) ||
           name_before(text, found.name.data() - text.data()) == "void" ||
           starts_with_any(after, {"{", ":", "const", "noexcept", "->", "= d", "= 0", "mutable"}));
      break;
    }
  }
  found.for_host = contains(text.substr(start, std::min(at, text.size()) - start), host_mark);
  return found;
}

template <typename Visit>
void for_each_declaration(const Tokens& tokens, Visit visit) {
  for (std::size_t at = 0; (at = find_in(tokens.text, device_mark, at)) != npos;
       at += device_mark.size()) {
    const Origin origin = tokens.origin(at);
    visit(at, origin, read_declaration(tokens.text, at, origin == Origin::toolkit));
  }
}

// Prefers one in the source itself, which tells the user most.
std::optional<std::string> first_kernel_or_variable(std::string_view text) {
  const auto what = [](std::string_view part) -> std::string_view {
    return !contains(part, "((")          ? ""
           : contains(part, "((global))") ? "a kernel"
           : contains_any(part,
                          {"((constant))", "((managed))", "((shared))", "((tile", "__global__ "})
               ? "a device variable"
               : "";
  };
  std::optional<std::string> found;
  std::string source;
  TextReader reader(what(text).empty() ? "" : text);
  while (const auto line = reader.next()) {
    source = source.empty() ? reader.file() : source;
    const bool own = reader.file() == source;
    if ((own || !found) && line->kind == TextLine::Kind::tokens && !what(line->text).empty()) {
      found = fmt::format("{} at {}:{}", what(line->text), file_name(reader.file()), line->number);
      if (own) {
        break;
      }
    }
  }
  return found;
}

} // namespace

DeviceCode find_device_code(std::string_view text, const OwnedByToolkit& owned) {
  using enum DeviceCode::Kind;
  if (auto first = first_kernel_or_variable(text)) {
    return {possible, std::move(*first)};
  }
  const Tokens tokens(text, owned);
  DeviceCode code;
  std::size_t marks = 0;
  for_each_declaration(tokens, [&](std::size_t at, Origin origin, const Declaration& declaration) {
    ++marks;
    if (!declaration.function && code.kind != possible) {
      code = {possible, "a device variable at " + tokens.place(at)};
    } else if (code.kind == none && origin != Origin::toolkit &&
               (!declaration.for_host || declaration.lambda)) {
      code = {functions, "a device function or lambda at " + tokens.place(at)};
    }
  });
  // With none at all, this toolkit spells its attributes in some other way.
  return marks == 0 ? DeviceCode{possible, "attributes that are not known"} : code;
}

ToolkitFunctions find_toolkit_functions(std::string_view text, const OwnedByToolkit& owned) {
  const Tokens tokens(text, owned);
  std::set<std::string_view> device_only;
  std::set<std::string_view> for_host;
  for_each_declaration(tokens, [&](std::size_t, Origin origin, const Declaration& declaration) {
    if (origin == Origin::toolkit && declaration.name != "operator") {
      (declaration.for_host ? for_host : device_only).insert(declaration.name);
    }
  });
  std::set<std::string_view> in_libraries;
  ToolkitFunctions found;
  for (std::size_t at = 0; (at = tokens.text.find_first_of("(<", at + 1)) != npos;) {
    const std::string_view name = name_before(tokens.text, at);
    if (!device_only.contains(name) && !for_host.contains(name)) {
      continue;
    }
    const Origin origin = tokens.origin(at);
    const std::string_view line =
        std::string_view(tokens.text).substr(tokens.text.rfind('\n', at) + 1);
    if (origin == Origin::user) {
      found.device_only_is_called |= !for_host.contains(name) && !in_libraries.contains(name);
    } else if (origin == Origin::system
                   ? trim(line.substr(0, 40)).starts_with("extern ")
                   : name.starts_with("cuda") &&
                         contains(line.substr(0, line.find('\n')), host_mark)) {
      in_libraries.insert(name);
    }
  }
  for_host.merge(device_only);
  for (const std::string_view name : for_host) {
    if (!in_libraries.contains(name)) {
      found.without_library.emplace(name);
    }
  }
  return found;
}

} // namespace nvcc_lite
