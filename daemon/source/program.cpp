#include "source/program.h"

#include "common/util/paths.h"

#include <numeric>

namespace nvcc_lite {

NameIndex::NameIndex(std::size_t symbol_count, const Pairs& pairs)
    : starts_(symbol_count + 2), items_(pairs.size()) {
  for (const auto& [name, index] : pairs) {
    ++starts_[static_cast<std::size_t>(name) + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const auto& [name, index] : pairs) {
    items_[starts_[static_cast<std::size_t>(name) + 1]++] = index;
  }
}

namespace {

std::uint64_t scoped_name(std::uint64_t scope, Symbol name) {
  return (scope + static_cast<std::uint64_t>(name)) * 0x9E3779B97F4A7C15U;
}

} // namespace

Program::Program(TokenText text, const PlaceOfFile& place_of)
    : tokens(std::move(text)), declarations(tokens), classes_only_(tokens) {
  std::ranges::transform(tokens.files(), std::back_inserter(file_places_), place_of);
  // "typedef struct X X;"
  const auto names_its_own_tag = [&](Symbol name, const Declaration& it) {
    return it.end - it.begin == 5 && tokens[it.begin + 2] == name && tokens[it.begin + 3] == name;
  };
  NameIndex::Pairs pairs;
  ByName<bool> is_alias(tokens);
  for (DeclarationIndex index = 0; index < size(); ++index) {
    const Declaration& declaration = (*this)[index];
    const TokenText::Line& first = tokens.line_of(declaration.begin);
    const Origin origin =
        declaration.shape == Declaration::Shape::block
            ? origin_of(first)
            : std::min(origin_of(first), origin_of(tokens.line_of(declaration.end - 1)));
    // The toolkit's number types convert only from what the language's own operators take.
    // A specialisation in the compiler's headers is for the class that it names first.
    if ((origin == Origin::toolkit || (origin == Origin::standard && declaration.specialised)) &&
        declaration.shape == Declaration::Shape::function && declaration.name_count == 0 &&
        declaration.owner == Symbol::end) {
      const TokenIndex first = declaration.parameters + 1;
      declarations.all[index].owner = tokens[tokens[first] == Symbol::const_ ? first + 1 : first];
    }
    origins.push_back(origin);
    system.push_back(tokens.is_system(first.file));
    scopes_.push_back(declaration.parent ? scope_inside(*declaration.parent) : 0);
    for (const Symbol name : names_of(index)) {
      if (!declaration.member && !declaration.qualified &&
          declaration.shape != Declaration::Shape::block) {
        by_scoped_name_.emplace_back(scoped_name(scopes_[index], name), index);
      }
      pairs.emplace_back(name, index);
      is_alias[name] = is_alias[name] || declaration.shape == Declaration::Shape::block ||
                       (declaration.shape == Declaration::Shape::alias &&
                        !declaration.keeps_spelling && !names_its_own_tag(name, declaration));
      classes_only_[name] =
          !is_alias[name] && (classes_only_[name] || declaration.shape == Declaration::Shape::type);
    }
  }
  declaring = NameIndex(tokens.symbol_count(), pairs);
  std::ranges::sort(by_scoped_name_);
}

std::uint64_t Program::scope_inside(DeclarationIndex block) const {
  std::uint64_t scope = scopes_[block];
  for (TokenIndex at = (*this)[block].begin;
       (*this)[block].shape == Declaration::Shape::block && tokens[at] != Symbol::open_brace;
       at = tokens.after(at)) {
    scope = is_name(tokens[at]) ? scoped_name(scope, tokens[at]) : scope;
  }
  return scope;
}

Program::Namesakes Program::namesakes(DeclarationIndex index, Symbol name) const {
  return std::ranges::equal_range(by_scoped_name_, scoped_name(scopes_[index], name), {},
                                  &Namesakes::value_type::first);
}

Origin Program::origin_of(const TokenText::Line& line) const {
  const Origin place = file_places_[line.file];
  return line.in_source                 ? Origin::source
         : place == Origin::toolkit     ? place
         : !tokens.is_system(line.file) ? Origin::user
         : place == Origin::standard    ? place
                                        : Origin::library;
}

std::string Program::place_of(TokenIndex token) const {
  const TokenText::Line& line = tokens.line_of(token);
  return std::string(file_name(tokens.files()[line.file])) + ':' + std::to_string(line.number);
}

} // namespace nvcc_lite
