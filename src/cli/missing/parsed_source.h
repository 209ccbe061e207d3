// A source's directives, set apart from its code. No condition is evaluated.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "cli/files.h"
#include "cli/tokens.h"

namespace foothill::cli {

struct Macro {
  std::string_view name;
  bool takes_arguments = false;
  bool is_variadic = false;  // The last parameter takes the rest.
  std::vector<std::string_view> parameters = {};
  std::vector<Token> body = {};
  int first_line = 0;
  int last_line = std::numeric_limits<int>::max();  // That of its #undef.
};

// Its tokens point into its text, so it stays where it is made.
class ParsedSource {
 public:
  ParsedSource(fs::path file, std::string source);
  ParsedSource(const ParsedSource&) = delete;
  ParsedSource& operator=(const ParsedSource&) = delete;

  // Whether an #ifdef, defined or __has_include lets this line be compiled only if `name` exists.
  bool asks_for(std::string_view name, int line) const;

  const fs::path path;
  std::vector<Token> code;
  std::vector<Macro> macros;
  std::vector<std::vector<Token>> includes;    // What follows each #include.
  std::vector<std::vector<Token>> conditions;  // What follows each #if and #elif.

 private:
  struct Question {
    std::string name;
    bool is_negated;  // Then the name exists in the branches after its own.
    int first_line;
    int condition_end;
    int branch_end = std::numeric_limits<int>::max();
    int last_line = std::numeric_limits<int>::max();
  };

  void read_aliases();
  void read_directive(const Token& directive, const std::vector<Token>& rest);
  void read_questions(const Token& directive, const std::vector<Token>& rest);

  const std::string source_;
  std::vector<Question> questions_;
  std::vector<size_t> open_conditionals_;  // For each, how many questions came before it.
};

}  // namespace foothill::cli
