// A source's directives, set apart from its code. No condition is evaluated.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/files.h"
#include "cli/rewriter/tokens.h"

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
  std::map<int, size_t> includes_in_braces;    // By line, their places in the code.

 private:
  struct Question {
    std::string name;
    bool is_negated;  // Then the name exists in the branches after its own.
    int first_line;
    int condition_end;
    int branch_end = std::numeric_limits<int>::max();
    int last_line = std::numeric_limits<int>::max();
  };

  void balance_branch(const Token& directive);
  void read_aliases();
  void read_directive(const Token& directive, const std::vector<Token>& rest);
  void read_questions(const Token& directive, const std::vector<Token>& rest);

  const std::string source_;
  std::vector<Question> questions_;
  std::vector<size_t> open_conditionals_;  // For each, how many questions came before it.
  std::vector<int> depths_at_conditionals_;
  int depth_ = 0;  // Of braces.
};

using SourceSet = std::set<const ParsedSource*>;

}  // namespace foothill::cli
