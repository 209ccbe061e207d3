#include "cli/missing/declarations.h"

#include <cstdlib>

#include "cli/missing/api_names.h"
#include "cli/missing/code.h"

namespace foothill::cli {
namespace {

// A name after one of these is being used.
bool precedes_a_use(std::string_view word) {
  return is_expression_keyword(word) ||
         is_one_of(word, {"struct", "enum", "class", "union", "typename", "using", "public",
                          "private", "virtual", "protected"});
}

// The tokens around a name, which is at 0.
class Surroundings {
 public:
  Surroundings(std::span<const Token> tokens, size_t place) : tokens_(tokens), place_(place) {}

  bool defines_a_type() const {
    if (at(-1) == "namespace" || (at(-1) == "using" && at(1) == "=")) return true;
    return is_one_of(at(-1), {"struct", "class", "union", "enum", "typename"}) &&
           (is_one_of(at(1), {"{", ";", "final"}) || (at(1) == ":" && at(2) != ":") ||
            (is_one_of(at(-2), {"<", ","}) && is_one_of(at(-1), {"class", "typename"}) &&
             is_one_of(at(1), {",", ">"})));
  }

  bool defines_a_function() const {
    if (at(1) != "(") return false;
    const ptrdiff_t end = closing_bracket(1);
    return is_one_of(at(end + 1), {"{", "const", "override", "try"}) ||
           (at(end + 1) == "noexcept" && at(end + 2) == "{") ||
           (at(-1) == "auto" && at(end + 1) == "-");
  }

  bool declares_a_variable() const {
    if (is_structured_binding()) return true;
    if (at(1) == "=") return at(2) != "=";
    if (at(1) == "(") return follows_a_type(0) && has_constructor_arguments();
    if (at(1) == "." || (at(1) == "-" && at(2) == ">")) return true;
    if (at(-1) == "*" && at(-2) == "(" && at(1) == ")" && at(2) == "(") {
      return follows_a_type(before_marks(-2));
    }
    if (!is_one_of(at(1), {";", ",", ")", "[", "{", "}", ":"}) || (at(1) == ":" && at(2) == ":")) {
      return false;
    }
    // Nobody multiplies by a function or a type, but "flags & ACL_X" and "ok && aclX" are uses.
    const bool may_be_operand = spelling_of(at(0)) == Spelling::kConstant ||
                                (at(-1) == "&" && at(-2) == "&" && at(-3) != "auto");
    const ptrdiff_t start = may_be_operand && at(1) != "[" ? 0 : before_marks(0);
    return follows_a_type(start) || ends_a_list_of_variables(start) || is_enumerator();
  }

 private:
  // Empty out of range. The reach keeps a long table from taking quadratic time.
  std::string_view at(ptrdiff_t offset) const {
    constexpr ptrdiff_t kReach = 4096;
    const size_t i = place_ + offset;
    return i < tokens_.size() && std::abs(offset) < kReach ? tokens_[i].text : "";
  }

  ptrdiff_t closing_bracket(ptrdiff_t i) const {
    for (int depth = 0; !at(i).empty(); ++i) {
      if (at(i) == "(") ++depth;
      if (at(i) == ")" && --depth == 0) break;
    }
    return i;
  }

  ptrdiff_t before_marks(ptrdiff_t i) const {
    while (is_one_of(at(i - 1), {"*", "&", "const", "volatile", "__restrict", "__restrict__"})) --i;
    return i;
  }

  bool follows_a_type(ptrdiff_t i) const {
    const std::string_view last = at(--i);
    if (last == ")") {
      // A pointer that is named after the function whose type it has still needs that function.
      return at(i - 1) != at(0) && at(at(i - 2) == "&" ? i - 4 : i - 3) == "decltype";
    }
    if (last != ">") return is_identifier(last) && last != "const" && !precedes_a_use(last);
    for (int depth = 0; is_word(at(i)) || is_one_of(at(i), {"<", ">", ",", ":", "*"}); --i) {
      if (at(i) == ">") ++depth;
      if (at(i) == "<" && --depth == 0) return true;
    }
    return false;
  }

  // As against a prototype's parameters, or a call after a macro that stands for a statement.
  bool has_constructor_arguments() const {
    const std::string_view type = at(-1);
    if (is_in_capitals(type) ||
        is_one_of(type, {"void", "int", "aclError", "aclnnStatus", "HcclResult"})) {
      return false;
    }
    if (at(2) == ")" || is_one_of(at(2), {"void", "int", "const"}) || at(2).ends_with("_t")) {
      return false;
    }
    return !(is_identifier(at(2)) && at(2) != "new" && (is_identifier(at(3)) || at(3) == "*"));
  }

  // As the last two of "aclTensor *a, *b, *c;".
  bool ends_a_list_of_variables(ptrdiff_t start) const {
    ptrdiff_t i = 1;
    while (is_identifier(at(i)) || at(i) == "," || at(i) == "*") ++i;
    return at(start - 1) == "," && at(i) == ";";
  }

  bool is_structured_binding() const {
    ptrdiff_t i = 0;
    while (at(i - 1) == "," && is_identifier(at(i - 2))) i -= 2;
    return at(i - 1) == "[" && at(before_marks(i - 1) - 1) == "auto";
  }

  bool is_enumerator() const {
    if (!is_one_of(at(-1), {"{", ","})) return false;
    ptrdiff_t i = -1;
    while (!is_one_of(at(i), {"{", "}", ";", ""})) --i;
    if (at(i--) != "{") return false;
    while (at(i) != "enum" && (is_identifier(at(i)) || at(i) == ":")) --i;
    return at(i) == "enum";
  }

  std::span<const Token> tokens_;
  size_t place_;
};

}  // namespace

Declaration declaration_at(std::span<const Token> tokens, size_t place) {
  const Surroundings name(tokens, place);
  if (name.defines_a_type() || name.defines_a_function()) return Declaration::kFunctionOrType;
  return name.declares_a_variable() ? Declaration::kVariable : Declaration::kNone;
}

}  // namespace foothill::cli
