#include "cli/missing/code.h"

#include <cctype>
#include <numeric>

namespace foothill::cli {

bool is_identifier(std::string_view token) {
  return is_word(token) && std::isdigit(static_cast<unsigned char>(token[0])) == 0 &&
         !token.ends_with('"');
}

bool is_in_capitals(std::string_view word) {
  return is_identifier(word) &&
         std::ranges::none_of(word, [](unsigned char letter) { return std::islower(letter) != 0; });
}

bool is_expression_keyword(std::string_view word) {
  return is_one_of(word, {"return", "co_return", "case", "else", "do", "sizeof", "new", "delete",
                          "throw", "and", "or", "not", "operator", "defined"});
}

Code::Code(std::span<const Token> tokens) : tokens_(tokens), partners_(size()), openers_(size()) {
  const Code& code = *this;
  std::iota(partners_.begin(), partners_.end(), 0);
  std::vector<size_t> open;
  const auto innermost = [&] { return open.empty() ? size() : open.back(); };
  const auto is_joined_to = [&](size_t i, std::string_view mark) {
    return code[i + 1] == mark && code[i + 1].data() == code[i].data() + 1;
  };
  for (size_t i = 0; i < size(); ++i) {
    const std::string_view token = code[i];
    // A "<" that is still open at one of these was a comparison.
    if (is_one_of(token, {";", ")", "]"})) {
      while (code[innermost()] == "<") open.pop_back();
    }
    // The branches of an #if may have opened one bracket twice.
    while (token == "}" && !open.empty() && code[innermost()] != "{") open.pop_back();
    openers_[i] = innermost();
    const std::string_view opener = code[innermost()];
    if (is_one_of(token, {"(", "[", "{"}) ||
        (token == "<" && is_identifier(code[i - 1]) && code[i - 1] != "operator" &&
         code[i + 1] != "<" && code[i + 1] != "=")) {
      open.push_back(i);
    } else if ((opener == "(" && token == ")") || (opener == "[" && token == "]") ||
               (opener == "{" && token == "}") ||
               (opener == "<" && token == ">" && code[i - 1] != "-" && !is_joined_to(i, "="))) {
      std::swap(partners_[i], partners_[open.back()]);
      open.pop_back();
    }
  }
}

bool Code::is_colon(size_t i) const {
  return (*this)[i] == ":" && !is_scope_mark(i) && !is_scope_mark(i - 1);
}

std::optional<std::string_view> Code::declared_type(size_t i) const {
  const Code& code = *this;
  if (!is_one_of(code[i + 1], {"=", ";", ",", "(", ")", "{", "[", ">"}) && !is_colon(i + 1)) {
    return std::nullopt;
  }
  size_t type = i - 1;
  if (code[type] == "." && code[type - 1] == ".") type -= std::size("..");
  bool may_be_operand = false;
  for (; is_one_of(code[type], {"*", "&", "const", "__restrict", "__restrict__"}); --type) {
    may_be_operand |= !is_word(code[type]);
  }
  if (code[type] == ")" && code[partner(type) - 1] == "decltype") return "";
  if (code[type] == ">" && partner(type) != type) return code[partner(type) - 1];
  if (!is_identifier(code[type]) || is_expression_keyword(code[type])) return std::nullopt;
  if (!may_be_operand) return code[type];

  // "a * b" declares b only where a statement or a parameter can start.
  size_t before = type - 1;
  while (is_scope_mark(before - 1)) before -= is_identifier(code[before - 2]) ? 3 : 2;
  const bool starts = is_identifier(code[before])
                          ? !is_expression_keyword(code[before])
                          : is_one_of(code[before], {"", ";", "{", "}", "(", ",", "<", ":", "]"});
  return starts && code[i + 1] != "(" ? std::optional(code[type]) : std::nullopt;
}

bool Code::is_wrapped_declarator(size_t i) const {
  const Code& code = *this;
  return code[i - 2] == "(" && is_one_of(code[i - 1], {"*", "&"}) && code[i + 1] == ")" &&
         is_one_of(code[i + 2], {"(", "["});
}

bool Code::is_macro_argument(size_t i) const {
  const Code& code = *this;
  return is_one_of(code[i - 1], {"(", ","}) && is_one_of(code[i + 1], {",", ")"}) &&
         code[openers_[i]] == "(" && is_in_capitals(code[openers_[i] - 1]);
}

}  // namespace foothill::cli
