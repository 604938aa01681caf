#include "source/marks.h"

namespace nvcc_lite {
namespace {

using Shape = Declaration::Shape;

Mark mix(Mark mark, Mark more) {
  mark = (mark ^ more) * 0x9E3779B97F4A7C15U;
  return mark ^ (mark >> 29);
}

// The pragmas that act on each declaration: warnings, packing, visibility and so on.
class Pragmas {
public:
  explicit Pragmas(const TokenText& tokens) : tokens_(tokens) {
    for (const TokenText::Line& line : tokens.lines()) {
      if (line.directive) {
        (kind_of_pragma(tokens.text_of(line)) == Pragma::state ? lasting_ : local_)
            .push_back(&line);
      }
    }
  }

  // Declarations have to come in the order of the text.
  Mark acting_on(const Declaration& it) {
    for (; done_ < lasting_.size() && lasting_[done_]->first <= it.begin; ++done_) {
      apply(tokens_.text_of(*lasting_[done_]));
    }
    Mark mark = 0;
    for (const std::vector<Mark>& stack : stacks_) {
      mark = mix(mark, stack.back());
    }
    if (it.shape != Shape::block) {
      mark = mix(mix(mark, hash_within(local_, it.begin, it.end)),
                 hash_within(lasting_, it.begin + 1, it.end));
    }
    return mark;
  }

private:
  using Lines = std::vector<const TokenText::Line*>;

  Mark hash_within(const Lines& lines, TokenIndex begin, TokenIndex end) const {
    Mark mark = 0;
    for (auto line = std::ranges::lower_bound(lines, begin, {}, &TokenText::Line::first);
         line != lines.end() && (*line)->first < end; ++line) {
      mark = mix(mark + (*line)->first - begin, Digest::of(tokens_.text_of(**line)).low);
    }
    return mark;
  }

  void apply(std::string_view text) {
    const Words words = split(text, "# \t(),");
    const bool is_gccs = is_one_of(words[1], {"GCC", "clang"}) && words.size() > 2;
    const std::string& name = words[is_gccs ? 2 : 1];
    const auto* kind =
        std::ranges::find_if(kinds, [&](const char* each) { return name.starts_with(each); });
    std::vector<Mark>& stack = stacks_.at(kind - kinds.begin());
    if (has(words, "push") || name == "push_options") {
      stack.push_back(stack.back());
    }
    if (is_one_of(words.back(), {"pop", "pop_options"}) && stack.size() > 1) {
      stack.pop_back();
    } else if (name != "message" && !is_one_of(words.back(), {"push", "push_options"})) {
      stack.back() = mix(stack.back(), Digest::of(text).low);
    }
  }

  // Each has a stack of its own. The last stack is for the options.
  static constexpr std::array kinds{"diag", "nv_diag", "pack", "visibility"};

  const TokenText& tokens_;
  Lines lasting_;
  Lines local_;
  std::size_t done_ = 0;
  std::array<std::vector<Mark>, kinds.size() + 1> stacks_{{{0}, {0}, {0}, {0}, {0}}};
};

class Marker {
public:
  Marker(const Program& program, const Replacements& places, const PruningRules& rules)
      : program_(program), last_counted_(rules.checks_toolkit ? Origin::toolkit : Origin::library),
        header_settings_(rules.header_settings), own_(program.size()), marks_(program.size()),
        later_(program.tokens) {
    Pragmas pragmas(program.tokens);
    TokenIndex in_members = 0;
    for (DeclarationIndex index = 0; index < program.size(); ++index) {
      const Declaration& it = program[index];
      // A member's place among its class's own tokens tells whether it is private.
      const TokenIndex place = it.member ? it.begin - program[*it.parent].begin - in_members : 0;
      in_members = it.member ? in_members + it.end - it.begin : 0;
      if (counts(index)) {
        own_[index] = mix(digest_of_tokens(program, index, places) + place, pragmas.acting_on(it));
      }
    }
  }

  std::vector<Mark> marks() && {
    go_forward();
    for (DeclarationIndex index = 0; index < program_.size(); ++index) {
      const Declaration& it = program_[index];
      if (counts(index) && program_.origins[index] != Origin::source &&
          (it.templated || it.specialised || it.member)) {
        std::ranges::for_each(program_.names_of(index),
                              [&](Symbol name) { later_[name] += marks_[index]; });
      }
    }
    go_forward();
    return std::move(marks_);
  }

private:
  bool counts(DeclarationIndex index) const { return program_.origins[index] <= last_counted_; }

  void go_forward() {
    ByName<Mark> earlier(program_.tokens);
    ByName<std::uint8_t> known(program_.tokens);
    Mark unnamed = header_settings_; // Operators and using-directives act on all that follows.
    for (DeclarationIndex index = 0; index < program_.size(); ++index) {
      const Declaration& it = program_[index];
      if (!counts(index)) {
        for (const Symbol name : it.member ? std::span<const Symbol>() : program_.names_of(index)) {
          known[name] |= it.body != 0 && it.shape == Shape::type ? 3 : 1;
        }
        continue;
      }
      Mark mark = mix(mix(own_[index], it.parent ? marks_[*it.parent] : 0), unnamed);
      if (it.shape != Shape::block) {
        program_.declarations.for_own_tokens(index, [&](TokenIndex at) {
          if (const Symbol name = program_.tokens[at]; is_name(name)) {
            mark = mix(mark, earlier[name] + later_[name] + known[name]);
          }
        });
      }
      marks_[index] = mark;
      std::ranges::for_each(program_.names_of(index),
                            [&](Symbol name) { earlier[name] = mix(earlier[name], mark); });
      if (program_.names_only_classes(it.owner)) {
        earlier[it.owner] = it.name_count == 0 ? mix(earlier[it.owner], mark) : earlier[it.owner];
      } else if (it.shape == Shape::unknown ||
                 (it.shape == Shape::function && it.name_count == 0)) {
        unnamed = mark;
      }
    }
  }

  const Program& program_;
  Origin last_counted_;
  Mark header_settings_;
  std::vector<Mark> own_;
  std::vector<Mark> marks_;
  ByName<Mark> later_;
};

} // namespace

Mark digest_of_tokens(const Program& program, DeclarationIndex index, const Replacements& places) {
  std::string text;
  program.declarations.for_own_tokens(index, [&](TokenIndex at) {
    const std::string_view token = program.tokens.spelling(at);
    const auto place = program.tokens[at] <= Symbol::string ? places.find(at) : places.end();
    // A name with a "%" may be taken for a format, and get a warning.
    text.append(place == places.end() || contains(token, "%") ? token : place->second)
        .push_back(' ');
  });
  return Digest::of(text).low;
}

std::vector<Mark> marks_of(const Program& program, const PruningRoots& roots,
                           const PruningRules& rules) {
  return Marker(program, find_run_time_places(program, roots), rules).marks();
}

} // namespace nvcc_lite
