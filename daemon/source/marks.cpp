#include "source/marks.h"

namespace nvcc_lite {
namespace {

using Shape = Declaration::Shape;

Mark mix(Mark mark, Mark more) {
  mark = (mark ^ more) * 0x9E3779B97F4A7C15U;
  return mark ^ (mark >> 29);
}

// Which warnings the pragmas so far have switched.
class WarningState {
public:
  explicit WarningState(const TokenText& tokens) : tokens_(tokens), line_(tokens.lines().begin()) {}

  Mark at(TokenIndex token) {
    for (; line_ != tokens_.lines().end() && line_->first <= token; ++line_) {
      const std::string_view text = tokens_.text_of(*line_);
      if (!line_->directive || !contains(text, "diag")) {
        continue;
      }
      std::vector<Mark>& stack = stacks_[contains(text, "nv_diag") ? 1 : 0];
      if (contains(text, " push")) {
        stack.push_back(stack.back());
      } else if (contains(text, " pop") && stack.size() > 1) {
        stack.pop_back();
      } else {
        stack.back() = mix(stack.back(), Digest::of(text).low);
      }
    }
    return stacks_[0].back() + 3 * stacks_[1].back();
  }

private:
  const TokenText& tokens_;
  std::vector<TokenText::Line>::const_iterator line_;
  std::array<std::vector<Mark>, 2> stacks_{{{0}, {0}}};
};

class Marker {
public:
  Marker(const Program& program, const Replacements& places, bool with_toolkit)
      : program_(program), last_counted_(with_toolkit ? Origin::toolkit : Origin::library),
        own_(program.size()), marks_(program.size()), later_(program.tokens) {
    WarningState warnings(program.tokens);
    for (DeclarationIndex index = 0; index < program.size(); ++index) {
      if (counts(index)) {
        const Mark state = warnings.at(program[index].begin);
        own_[index] = mix(digest_of_tokens(program, index, places), state);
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
    Mark unnamed = 0; // Operators and using-directives act on all that follows.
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

std::vector<Mark> marks_of(const Program& program, const PruningRoots& roots, bool with_toolkit) {
  return Marker(program, find_run_time_places(program, roots), with_toolkit).marks();
}

} // namespace nvcc_lite
