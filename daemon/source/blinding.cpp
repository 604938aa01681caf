#include "source/blinding.h"

namespace nvcc_lite {
namespace {

using enum Symbol;
using Shape = Declaration::Shape;

constexpr std::string_view any_file = "\"file\"";
// How far from the file's name its line may stand, as in `"f.cu", static_cast<unsigned>(12)`.
constexpr TokenIndex reach = 10;

// It fits the same integer types, so a parameter that is too narrow still gets its warning.
std::string_view stand_in_for(unsigned line) {
  return line < 128     ? "1"
         : line < 256   ? "128"
         : line < 32768 ? "256"
         : line < 65536 ? "32768"
                        : "65536";
}

class Blinder {
public:
  Blinder(const Program& program, const PruningRoots& roots)
      : program_(program), tokens_(program.tokens), roots_(roots), verdicts_(tokens_) {}

  void blind_body(const Declaration& function) {
    for (TokenIndex at = function.body; at < function.end; ++at) {
      if (Attributes inner; inner.read(tokens_, at) != at && inner.device) {
        while (at < function.end && tokens_[at] != open_brace) { // A device lambda.
          at = tokens_.after(at);
        }
        at = tokens_.after(at) - 1;
      } else if (tokens_[at] == return_ && tokens_[at + 2] == semicolon && !function.deduces_type &&
                 !nested_code_ && is_own_file(at + 1)) {
        replacements[at + 1] = any_file;
      } else if (tokens_[at + 1] == open_paren && is_plain_callee(tokens_[at])) {
        at = blind_arguments(at + 1);
      }
      // What a lambda or a local class returns may be a constant.
      nested_code_ = at != function.body &&
                     (nested_code_ || tokens_[at] == open_bracket || tokens_[at] == class_key);
    }
  }

  // "Type name(arguments);" calls a constructor, as libraries' macros for registering do.
  void blind_construction(const Declaration& variable) {
    TokenIndex at = variable.begin;
    while (at < variable.end && tokens_[at] != open_paren && tokens_[at] != assign) {
      at = tokens_.after(at);
    }
    if (at < variable.end && at >= variable.begin + 2 && tokens_[at] == open_paren &&
        is_name(tokens_[at - 1]) && is_plain_callee(tokens_[at - 2])) {
      blind_arguments(at);
    }
  }

  Replacements replacements;

private:
  bool is_own_file(TokenIndex at) const {
    if (tokens_[at] != string) {
      return false;
    }
    const std::string_view literal = tokens_.spelling(at);
    const std::string& file = tokens_.files()[tokens_.line_of(at).file];
    // The second form is what the operator # makes of __FILE__.
    return contains(literal, file) &&
           (literal == '"' + file + '"' || literal == R"("\")" + file + R"(\"")");
  }

  // Its result has one type whatever the values are, and is no constant.
  bool is_plain(DeclarationIndex index) const {
    const Declaration& it = program_[index];
    if (it.shape == Shape::type) {
      bool has_constructor = false;
      bool is_literal = false;
      program_.declarations.for_own_tokens(index, [&](TokenIndex at) {
        has_constructor |=
            tokens_[at] == program_.names_of(index)[0] && tokens_[at + 1] == open_paren;
        is_literal |= tokens_[at] == constexpr_ || tokens_[at] == template_;
      });
      return it.body == 0 || (has_constructor && !is_literal);
    }
    bool takes_array = false;
    for (TokenIndex at = it.parameters;
         it.shape == Shape::function && at < tokens_.after(it.parameters); ++at) {
      takes_array |= tokens_[at] == open_bracket || tokens_[at] == auto_;
    }
    return it.keeps_spelling ||
           (it.shape == Shape::function && !it.templated && !it.is_constexpr && !takes_array);
  }

  bool is_plain_callee(Symbol name) {
    if (!verdicts_[name]) {
      const auto declarations = program_.declaring[name];
      verdicts_[name] = !declarations.empty() && !roots_.has_side_effects[name] &&
                        std::ranges::all_of(declarations, [&](DeclarationIndex index) {
                          return !program_[index].templated && is_plain(index);
                        });
    }
    return *verdicts_[name];
  }

  // Returns the last token that it has dealt with.
  TokenIndex blind_arguments(TokenIndex paren) {
    const TokenIndex past = tokens_.after(paren);
    for (TokenIndex at = paren; at < past; ++at) {
      // A lambda or a kernel among them could make a constant of the place.
      if (roots_.has_side_effects[tokens_[at]] || tokens_[at] == attribute ||
          tokens_[at] == typeof_ ||
          (tokens_[at] == open_bracket && tokens_.opens(tokens_.after(at)))) {
        return at - 1;
      }
      if (!is_own_file(at)) {
        continue;
      }
      replacements[at] = any_file;
      for (TokenIndex near = std::max(paren, at - 2); near < std::min(past, at + reach); ++near) {
        blind_line(near);
      }
    }
    return past - 1;
  }

  void blind_line(TokenIndex at) {
    const std::string_view text = tokens_.spelling(at);
    const bool quoted = tokens_[at] == string;
    const auto value = parse_number<unsigned>(quoted ? text.substr(1, text.size() - 2) : text);
    // 0 is also a null pointer, and a template's argument makes a type.
    const Symbol before = tokens_[at - 1];
    const Symbol after = tokens_[at + 1];
    const bool whole_argument =
        (before == comma || before == open_paren) && (after == comma || after == close_paren);
    if (value && *value != 0 && (quoted || !text.starts_with('0')) && *value < 1'000'000 &&
        (quoted || whole_argument)) {
      replacements[at] = quoted ? "\"1\"" : stand_in_for(*value);
    }
  }

  const Program& program_;
  const TokenText& tokens_;
  const PruningRoots& roots_;
  ByName<std::optional<bool>> verdicts_;
  bool nested_code_ = false;
};

} // namespace

Replacements blind_host_places(const Program& program, const PruningRoots& roots,
                               const HostFunctions& host, const Selection& kept) {
  Blinder blinder(program, roots);
  for (const auto& [function, holder] : host.all()) {
    if (kept.holds(holder)) {
      blinder.blind_body(*function);
    }
  }
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    const Declaration& it = program[index];
    if (it.shape == Shape::variable && !it.templated && kept.holds(index) &&
        program.origins[index] <= Origin::library && host.is_host_code(index)) {
      blinder.blind_construction(it);
    }
  }
  return std::move(blinder.replacements);
}

void blind_default_places(const Program& program, const Selection& kept,
                          Replacements& replacements) {
  static const std::string quoted = '"' + std::string(unknown_place) + '"';
  static const std::string file = "*(const char* const volatile*)" + quoted;
  static const std::string line = "*(const volatile unsigned*)" + quoted;
  const TokenText& tokens = program.tokens;
  const Symbol file_builtin = tokens.find("__builtin_FILE");
  const Symbol line_builtin = tokens.find("__builtin_LINE");
  program.declarations.for_functions([&](const Declaration& it, DeclarationIndex holder) {
    if (it.attributes.device || it.attributes.kernel || !kept.holds(holder) ||
        (program.origins[holder] != Origin::library && program.origins[holder] != Origin::user)) {
      return;
    }
    for (TokenIndex at = it.parameters + 1; at < tokens.after(it.parameters);
         at = tokens.after(at)) {
      if ((tokens[at] == file_builtin || tokens[at] == line_builtin) && tokens[at - 1] == assign &&
          tokens[at + 1] == open_paren && tokens[at + 2] == close_paren) {
        replacements[at] = tokens[at] == file_builtin ? file : line;
        replacements[at + 1] = replacements[at + 2] = "";
      }
    }
  });
}

Replacements find_run_time_places(const Program& program, const PruningRoots& roots) {
  Blinder blinder(program, roots);
  program.declarations.for_functions([&](const Declaration& it, DeclarationIndex holder) {
    if (program.origins[holder] == Origin::user && it.body != 0 && !it.is_constexpr) {
      blinder.blind_body(it);
    }
  });
  return std::move(blinder.replacements);
}

} // namespace nvcc_lite
