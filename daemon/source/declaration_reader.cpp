#include "source/declaration_reader.h"

namespace nvcc_lite {

using enum Symbol;
using Shape = Declaration::Shape;

DeclarationReader::DeclarationReader(const TokenText& tokens, TokenIndex begin, TokenIndex limit,
                                     bool member, const std::vector<NameUse>& uses)
    : found{.begin = begin, .member = member}, tokens_(tokens), uses_(uses), at_(begin),
      limit_(limit) {
  if (!read()) {
    read_unknown();
  }
  found.end = at_;
}

bool DeclarationReader::take(Symbol symbol) {
  const bool there = now() == symbol;
  at_ += there ? 1 : 0;
  return there;
}

bool DeclarationReader::take_group(Symbol opening) {
  const bool there = now() == opening;
  at_ = there ? tokens_.after(at_) : at_;
  return there;
}

bool DeclarationReader::take_word(std::string_view word) {
  return is_name(now()) && tokens_.spelling(at_) == word && take(now());
}

void DeclarationReader::take_attributes() {
  at_ = found.attributes.read(tokens_, at_);
}

// A "<" that compares is taken for one that opens. There are then too few ">", and this fails.
bool DeclarationReader::skip_angles() {
  if (now() != less) {
    return true;
  }
  for (unsigned depth = 0; now() != semicolon && now() != end; at_ = tokens_.after(at_)) {
    if (now() == operator_) {
      return false;
    }
    if (now() == open_brace &&
        !has(std::initializer_list<Symbol>{greater, comma, and_, or_, open_paren},
             tokens_[tokens_.after(at_)])) {
      return false;
    }
    depth += now() == less && (depth == 0 || tokens_[at_ - 1] >= void_) ? 1 : 0;
    if (now() == greater && --depth == 0) {
      return take(greater);
    }
  }
  return false;
}

bool DeclarationReader::skip_constraint() {
  const Head before = head_;
  do {
    if (take(requires_)) {
      take_group(open_paren);
      if (!take_group(open_brace)) {
        return false;
      }
    } else if (!take_group(open_paren) && !read_path()) {
      return false;
    }
  } while (take(and_) || take(or_));
  head_ = before;
  return true;
}

bool DeclarationReader::skip_to_semicolon() {
  while (now() != semicolon && now() != end) {
    at_ = tokens_.after(at_);
  }
  return take(semicolon);
}

bool DeclarationReader::read_operator_name() {
  head_.is_operator = true;
  if (now() == open_paren && tokens_[at_ + 1] == close_paren && tokens_[at_ + 2] == open_paren) {
    at_ += 2;
  }
  while (now() != open_paren && now() != semicolon && now() != open_brace && now() != end) {
    at_ = tokens_.after(at_);
  }
  return now() == open_paren;
}

// a::b<c>::d
bool DeclarationReader::read_path() {
  head_.name = end;
  head_.qualifier = end;
  for (take(scope);;) {
    take(template_);
    head_.qualifier = head_.name;
    if (take(operator_)) {
      return read_operator_name();
    }
    head_.is_destructor = take(tilde);
    head_.name = now();
    if (!is_name(head_.name) || !take(head_.name) || !skip_angles()) {
      return false;
    }
    if (!take(scope)) {
      return true;
    }
  }
}

bool DeclarationReader::read_template_heads() {
  while (now() == template_ && tokens_[at_ + 1] == less) {
    head_.template_parameters = ++at_;
    (tokens_[at_ + 1] == greater ? found.specialised : found.templated) = true;
    if (!skip_angles()) {
      return false;
    }
    head_.template_end = at_;
    if (take(requires_) && !skip_constraint()) {
      return false;
    }
  }
  return true;
}

bool DeclarationReader::read() {
  while (take(extension)) {
  }
  if (now() == extern_ && tokens_[at_ + 1] == string) {
    at_ += 2;
    found.is_extern = true;
  }
  if (take(semicolon) || (take(static_assert_) && take_group(open_paren) && take(semicolon))) {
    found.shape = Shape::assertion;
    return true;
  }
  found.is_extern |= take(extern_);
  if (!read_template_heads()) {
    return false;
  }
  if (take(template_)) {
    return read_instantiation();
  }
  if (take(using_) || take(concept_)) {
    return read_using();
  }
  return read_head();
}

// "extern template" only keeps code out of the object, and so matters only with its template.
bool DeclarationReader::read_instantiation() {
  const TokenIndex start = at_;
  found.shape = Shape::instantiation;
  if (found.is_extern && take(class_key) && read_path() && head_.qualifier == end) {
    names = {head_.name};
    found.shape = Shape::assertion;
  } else if (at_ = start; found.is_extern && read_head() && found.shape == Shape::function) {
    const Symbol first = tokens_[found.parameters + 1];
    found.owner = head_.is_operator && found.owner == end && is_name(first) ? first : found.owner;
    return true;
  } else {
    names.clear();
    found.shape = Shape::instantiation;
  }
  at_ = start;
  return skip_to_semicolon();
}

bool DeclarationReader::read_using() {
  take(typename_);
  if (!read_path() || head_.is_operator) {
    return false;
  }
  names = {head_.name};
  found.shape = Shape::alias;
  take_attributes();
  if (take(assign)) {
    found.keeps_spelling = read_path() && head_.name == names[0] && now() == semicolon;
    return skip_to_semicolon();
  }
  found.keeps_spelling = true;
  return take(semicolon);
}

// Takes for a name whatever stands where one could.
bool DeclarationReader::read_typedef() {
  found.shape = Shape::alias;
  bool is_enum = false;
  for (at_ = found.begin; take_attributes(), now() != semicolon && now() != end;
       at_ = tokens_.after(at_)) {
    const Symbol next = tokens_[at_ + 1];
    is_enum |= now() == enum_;
    if (is_name(now()) &&
        (tokens_[at_ - 1] == class_key || tokens_[at_ - 1] == enum_ || tokens_.opens(at_ + 1) ||
         next == semicolon || next == comma || next == attribute || next == colon)) {
      names.push_back(now());
    } else if (now() == open_brace && is_enum) {
      add_enumerators(at_);
    } else if (now() == open_paren) {
      for (TokenIndex inner = at_; inner < tokens_.after(at_); ++inner) {
        if (is_name(tokens_[inner]) &&
            (tokens_[inner + 1] == close_paren || tokens_.opens(inner + 1))) {
          names.push_back(tokens_[inner]);
        }
      }
    }
  }
  return !names.empty() && take(semicolon);
}

bool DeclarationReader::read_specifier() {
  const Symbol symbol = now();
  switch (symbol) {
  case void_:
  case builtin_type:
  case auto_:
    ++head_.types;
    break;
  case typeof_:
    ++head_.types;
    ++head_.paths;
    return take(typeof_) && take_group(open_paren);
  case explicit_:
    take(explicit_);
    take_group(open_paren);
    return true;
  case const_:
  case qualifier:
  case typename_:
  case static_:
  case extern_:
  case inline_:
  case constexpr_:
  case virtual_:
  case friend_:
  case typedef_:
  case storage:
  case extension:
  case star:
  case ampersand:
  case and_:
    break;
  default:
    return false;
  }
  const bool points = symbol == star || symbol == ampersand || symbol == and_;
  head_.is_void = symbol == void_ || (head_.is_void && !points);
  head_.is_typedef |= symbol == typedef_;
  found.deduces_type |= symbol == auto_;
  found.is_const = symbol == const_ || (found.is_const && !points);
  found.is_extern |= symbol == extern_;
  found.is_inline |= symbol == inline_;
  found.is_constexpr |= symbol == constexpr_;
  found.is_static |= symbol == static_;
  is_special |= symbol == virtual_ || symbol == friend_;
  return take(symbol);
}

bool DeclarationReader::read_head() {
  for (;;) {
    take_attributes();
    if (head_.is_typedef) {
      return read_typedef();
    }
    if (read_specifier()) {
      head_.ends_in_path = false;
    } else if (now() == class_key || now() == enum_) {
      if (!read_class() || found.shape == Shape::type) {
        return found.shape == Shape::type;
      }
    } else if (is_name(now()) || now() == scope || now() == operator_ || now() == tilde) {
      if (!read_path()) {
        return false;
      }
      ++head_.paths;
      head_.ends_in_path = true;
    } else {
      break;
    }
  }
  found.qualified = head_.qualifier != end;
  found.arithmetic = head_.paths == 1 && !found.deduces_type;
  found.internal = found.is_static && !found.member;
  return head_.ends_in_path && (now() == open_paren ? read_function() : read_variable());
}

void DeclarationReader::add_enumerators(TokenIndex brace) {
  for (TokenIndex at = brace + 1; at < tokens_.after(brace); at = tokens_.after(at)) {
    if (is_name(tokens_[at]) && (at == brace + 1 || tokens_[at - 1] == comma)) {
      names.push_back(tokens_[at]);
    }
  }
}

// Also reads "struct X" where it only names a type, and then leaves the shape unset.
bool DeclarationReader::read_class() {
  const bool is_enum = take(enum_);
  const bool scoped = take(class_key) && is_enum;
  take_attributes();
  if ((is_name(now()) || now() == scope) && (!read_path() || head_.is_operator)) {
    return false;
  }
  ++head_.types;
  ++head_.paths;
  head_.ends_in_path = false;
  take_word("final");
  if (take(colon)) {
    while (now() != open_brace && now() != semicolon && now() != end) {
      const bool has_angles = now() == less;
      at_ = has_angles ? at_ : tokens_.after(at_);
      if (has_angles ? !skip_angles() : at_ > limit_) {
        return false;
      }
    }
  } else if (now() != open_brace && now() != semicolon) {
    return true;
  }
  if (head_.name != end) {
    names.push_back(head_.name);
  }
  if (now() == open_brace) {
    found.body = at_;
    if (is_enum && !scoped) {
      add_enumerators(at_);
    }
    take_group(open_brace);
  }
  take_attributes();
  if ((names.empty() && !is_enum) || !take(semicolon)) {
    return false;
  }
  class_body = is_enum ? 0 : found.body;
  found.shape = Shape::type;
  return true;
}

bool DeclarationReader::read_variable() {
  if (head_.types + head_.paths < 2 || head_.is_destructor || head_.is_operator ||
      !has(std::initializer_list<Symbol>{semicolon, comma, assign, open_brace, open_bracket,
                                         open_paren, colon, asm_},
           now())) {
    return false;
  }
  names = {head_.name};
  found.owner = head_.qualifier;
  found.shape = Shape::variable;
  for (bool declarator_follows = false; take_attributes(), now() != semicolon && now() != end;
       at_ = tokens_.after(at_)) {
    const bool initializes =
        now() == assign || now() == open_brace || (now() == open_paren && tokens_[at_ - 1] != asm_);
    found.body = found.body == 0 && initializes ? at_ : found.body;
    if (declarator_follows && now() == open_paren) {
      return false;
    }
    if (declarator_follows && is_name(now())) {
      names.push_back(now());
    }
    declarator_follows =
        !found.templated &&
        (now() == comma || (declarator_follows && !is_name(now()) && now() != greater));
  }
  return take(semicolon);
}

// "T x(y);" may define a variable. These cannot be expressions.
bool DeclarationReader::parameters_are_types() const {
  const TokenIndex last = tokens_.after(found.parameters) - 1;
  for (TokenIndex at = found.parameters + 1; at < last; at = tokens_.after(at)) {
    const Symbol symbol = tokens_[at];
    const Symbol next = tokens_[at + 1];
    const bool starts = at == found.parameters + 1 || tokens_[at - 1] == comma;
    const bool is_type_word = symbol == void_ || symbol == builtin_type || symbol == const_ ||
                              symbol == class_key || symbol == enum_;
    const bool is_known_type =
        uses_[static_cast<std::size_t>(symbol)] == NameUse::type && next != scope && next != less;
    if ((starts && (is_type_word || is_known_type) && !tokens_.opens(at + 1)) ||
        ((starts || tokens_[at - 1] == scope) && is_name(symbol) && is_name(next) &&
         !is_one_of(tokens_.spelling(at), {"new", "sizeof", "not", "compl"}) &&
         (tokens_[at + 2] == comma || tokens_[at + 2] == assign || at + 2 == last)) ||
        ((symbol == star || symbol == ampersand || symbol == and_) &&
         (next == comma || at + 1 == last))) {
      return true;
    }
  }
  return last == found.parameters + 1;
}

bool DeclarationReader::read_function_qualifiers() {
  for (bool in_return_type = false;;) {
    take_attributes();
    if (take(exception_spec) || take(asm_) || (in_return_type && take(typeof_))) {
      take_group(open_paren);
    } else if (take_word("override") || take_word("final")) {
      is_special = true;
    } else if (take(requires_)) {
      return skip_constraint();
    } else if (take(arrow)) {
      in_return_type = true;
    } else if (in_return_type && (is_name(now()) || now() == scope)) {
      const Head before = head_;
      if (!read_path()) {
        return false;
      }
      head_ = before;
    } else if (!take(const_) && !take(qualifier) && !take(ampersand) && !take(and_) &&
               !(in_return_type && (take(void_) || take(builtin_type) || take(auto_) ||
                                    take(typename_) || take(star)))) {
      return true;
    }
  }
}

bool DeclarationReader::read_function_body() {
  found.body = at_;
  const bool tries = take(try_);
  if (take(colon)) {
    const Head before = head_;
    do {
      if (!read_path() || !(take_group(open_paren) || take_group(open_brace))) {
        return false;
      }
      take(ellipsis);
    } while (take(comma));
    head_ = before;
  }
  bool whole = take_group(open_brace);
  while (whole && tries && take(catch_)) {
    whole = take_group(open_paren) && take_group(open_brace);
  }
  return whole;
}

bool DeclarationReader::read_function() {
  found.parameters = at_;
  take_group(open_paren);
  const TokenIndex after_parameters = at_;
  const bool is_guide =
      now() == arrow && head_.types == 0 && head_.paths == 1 && !head_.is_operator;
  const bool is_constructor = head_.is_destructor || (head_.types == 0 && head_.paths == 1 &&
                                                      !is_guide && !head_.is_operator);
  if (!read_function_qualifiers() ||
      (is_constructor && !found.member && head_.name != head_.qualifier)) {
    return false;
  }
  const bool has_qualifiers = at_ != after_parameters && tokens_[after_parameters] != attribute;
  if (take(semicolon)) {
    const bool is_plain_template =
        found.templated && !found.qualified && tokens_[found.parameters + 1] > string;
    if (!found.member && !is_plain_template && found.shape != Shape::instantiation &&
        !head_.is_void && !head_.is_operator && !has_qualifiers && !parameters_are_types()) {
      at_ = found.parameters;
      return !is_constructor && read_variable();
    }
  } else if (take(assign)) {
    found.body = tokens_.spelling(at_) == "delete" ? 0 : at_;
    is_special |= now() == number;
    if (now() == end || !take(now()) || !take(semicolon)) {
      return false;
    }
  } else if (!read_function_body()) {
    return false;
  }
  // Also "decltype(auto)", and a parameter that makes it a template.
  for (TokenIndex token = found.begin; token < (found.body == 0 ? at_ : found.body); ++token) {
    found.deduces_type |= tokens_[token] == auto_;
  }
  found.shape = Shape::function;
  found.owner = head_.qualifier;
  is_special |= is_constructor || head_.is_operator;
  if (!is_constructor) {
    name_function();
  }
  return true;
}

void DeclarationReader::name_function() {
  if (!head_.is_operator) {
    names = {head_.name};
  } else if (!found.qualified && found.templated) {
    found.owner = deduced_class();
  }
}

// An operator with a parameter "const X<T>&", where T is deduced, takes only an X or its heirs.
Symbol DeclarationReader::deduced_class() const {
  constexpr TokenIndex longest_head = 64;
  const auto is_parameter = [&](Symbol name) {
    const TokenIndex last = std::min(head_.template_end, head_.template_parameters + longest_head);
    for (TokenIndex at = head_.template_parameters + 1; at < last; ++at) {
      if (tokens_[at] == name && (tokens_[at - 1] == typename_ || tokens_[at - 1] == class_key) &&
          tokens_[at + 1] != scope && tokens_[at + 1] != less) {
        return is_name(name);
      }
    }
    return false;
  };
  Symbol deduced = end;
  Symbol candidate = end;
  unsigned depth = 0;
  bool is_plain = true; // Nothing in the parameter so far keeps its type from being deduced.
  for (TokenIndex at = found.parameters + 1; at < tokens_.after(found.parameters);
       at = tokens_.after(at)) {
    const Symbol symbol = tokens_[at];
    if (symbol == close_paren || (symbol == comma && depth == 0)) {
      deduced = is_plain && depth == 0 && candidate != end ? candidate : deduced;
      candidate = end;
      is_plain = true;
    } else if (symbol == less && depth++ == 0 && is_parameter(tokens_[at + 1]) &&
               (tokens_[at + 2] == comma || tokens_[at + 2] == greater)) {
      candidate = tokens_[at - 1];
    } else if (symbol == greater && depth > 0) {
      --depth;
    }
    is_plain &= symbol != typename_ && symbol != assign && symbol != ellipsis &&
                !(symbol == scope && candidate != end);
  }
  return is_name(deduced) ? deduced : end;
}

// It ends at a semicolon, or where nothing but a new declaration can follow a body.
void DeclarationReader::read_unknown() {
  found = {.begin = found.begin, .member = found.member, .templated = found.templated};
  names.clear();
  class_body = 0;
  for (at_ = found.begin; take_attributes(), now() != end && !take(semicolon);) {
    if (is_name(now()) && (tokens_[at_ + 1] == open_paren || tokens_[at_ - 1] == class_key)) {
      names.push_back(now());
    }
    const bool is_body = now() == open_brace;
    found.body = is_body ? at_ : found.body;
    at_ = tokens_.after(at_);
    if (is_body &&
        has(std::initializer_list<Symbol>{template_, namespace_, access, using_}, now())) {
      break;
    }
  }
}

} // namespace nvcc_lite
