// Reads the shape of one declaration. See declarations.h for the grammar.
#pragma once

#include "source/declarations.h"

namespace nvcc_lite {

// What a name has been declared as so far, at any namespace scope.
enum class NameUse : std::uint8_t { none, type, other };

class DeclarationReader {
public:
  // The declaration starts at `begin`, and cannot pass `limit`.
  DeclarationReader(const TokenText& tokens, TokenIndex begin, TokenIndex limit, bool member,
                    const std::vector<NameUse>& uses);

  Declaration found;
  std::vector<Symbol> names;
  TokenIndex class_body = 0; // The "{" of the class that it defines, if that is all that it does.
  bool is_special =
      false; // A member that acts without being named: virtual, a friend, a constructor.

private:
  // What stands before a function's parameters or a variable's initializer.
  struct Head {
    unsigned types = 0;
    unsigned paths = 0;
    bool is_void = false;
    bool is_operator = false;
    bool is_destructor = false;
    bool is_typedef = false;
    bool ends_in_path = false;
    Symbol name = Symbol::end;
    Symbol qualifier = Symbol::end;
    TokenIndex template_parameters = 0;
    TokenIndex template_end = 0;
  };

  Symbol now() const { return at_ < limit_ ? tokens_[at_] : Symbol::end; }
  bool take(Symbol symbol);
  bool take_group(Symbol opening);
  bool take_word(std::string_view word);
  void take_attributes();
  bool skip_angles();
  bool skip_constraint();
  bool skip_to_semicolon();
  bool read_path();
  bool read_operator_name();
  bool read_specifier();

  bool read();
  bool read_template_heads();
  bool read_instantiation();
  bool read_using();
  bool read_typedef();
  bool read_head();
  bool read_class();
  void add_enumerators(TokenIndex brace);
  bool read_variable();
  bool read_function();
  bool read_function_qualifiers();
  bool read_function_body();
  bool parameters_are_types() const;
  void name_function();
  Symbol deduced_class() const;
  void read_unknown();

  const TokenText& tokens_;
  const std::vector<NameUse>& uses_;
  TokenIndex at_;
  TokenIndex limit_;
  Head head_;
};

} // namespace nvcc_lite
