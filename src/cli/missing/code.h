// Tokens with their brackets paired, and what can be told of a word from its neighbours.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "cli/rewriter/tokens.h"

namespace foothill::cli {

// The choices are literals.
inline bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  // It is asked of every token, and most differ in their first letter.
  const char first = token.empty() ? '\0' : token[0];
  return std::any_of(choices.begin(), choices.end(), [&](std::string_view choice) {
    return *choice.data() == first && choice == token;
  });
}

bool is_identifier(std::string_view token);

// As macros are spelt.
bool is_in_capitals(std::string_view word);

// A name after one of these words is being used.
bool is_expression_keyword(std::string_view word);

class Code {
 public:
  explicit Code(std::span<const Token> tokens);

  size_t size() const { return tokens_.size(); }
  std::string_view operator[](size_t i) const { return i < size() ? tokens_[i].text : ""; }
  int line(size_t i) const { return tokens_[i].line; }

  // The other end of (), [], {} or a template's <>. Any other token is its own partner.
  size_t partner(size_t i) const { return i < size() ? partners_[i] : i; }
  // What follows the token, or the brackets that it opens.
  size_t next(size_t i) const { return std::max(i, partner(i)) + 1; }

  // Whether "::" starts here, or a ":" that stands alone.
  bool is_scope_mark(size_t i) const { return (*this)[i] == ":" && (*this)[i + 1] == ":"; }
  bool is_colon(size_t i) const;

  // If the word is declared after a type, the last name of that type, without its arguments.
  std::optional<std::string_view> declared_type(size_t i) const;

  // As in "void (*name)(int)" and "int (&name)[4]".
  bool is_wrapped_declarator(size_t i) const;

  // Whether the word is a whole argument of a macro that was not expanded, which may declare it.
  bool is_macro_argument(size_t i) const;

 private:
  std::span<const Token> tokens_;
  std::vector<size_t> partners_;
  std::vector<size_t> openers_;  // For each token, the innermost bracket that is open.
};

}  // namespace foothill::cli
