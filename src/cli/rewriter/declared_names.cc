#include "cli/rewriter/declared_names.h"

#include <cctype>
#include <optional>
#include <set>
#include <utility>

namespace foothill::cli {
namespace {

struct Braces {
  std::string_view space = {};
  bool is_inner = false;
  bool is_enumeration = false;
  bool is_in_value = false;  // Whether they are part of an initialiser.
  size_t open = 0;
  std::vector<size_t> declared = {};
};

// Of what follows a brace, which ends the declaration that starts at `first`.
Braces braces_at(const PreprocessedCode& code, size_t first, size_t brace, const Braces& outer) {
  Braces inner = {.space = outer.space, .is_inner = outer.is_inner, .open = brace};
  if (code[brace - 1] == R"("C")" || code[brace - 1] == R"("C++")") return inner;
  if (code[first] == "inline" || code[first] == "typedef") ++first;
  if (code[first] == "namespace") {
    if (first + 1 != brace) inner.space = code[brace - 1] == "tik2" ? "AscendC" : code[brace - 1];
    return inner;
  }
  inner.is_enumeration = code[first] == "enum";
  if (!inner.is_enumeration || code[first + 1] == "class" || code[first + 1] == "struct")
    inner.is_inner = true;
  return inner;
}

bool follows_class_key(const PreprocessedCode& code, size_t i) {
  size_t key = i - 1;
  while (code[key] == ")") key = code.partner(key) - 2;  // alignas(8), or an attribute.
  return code[key] == "struct" || code[key] == "class" || code[key] == "enum" ||
         code[key] == "union";
}

// Where expressions may be, a mark before a name is taken for an operator unless a call follows.
bool follows_type(const PreprocessedCode& code, size_t i, bool is_inner) {
  static const std::set<std::string_view> kBeforeValues = {"return", "else", "case", "template"};
  const std::string_view before = code[i - 1];
  if (is_word(before)) return !kBeforeValues.contains(before);
  if (code.is_at(i - 2, "->")) return false;
  if (before == "," || before == "}") return !is_inner && code[i + 1] != "(";
  return (before == "*" || before == "&" || before == ">") && (!is_inner || code[i + 1] == "(");
}

bool starts_value(const PreprocessedCode& code, size_t i) {
  return code[i] == "=" && code[i - 1] != "operator" && code[i - 2] != "operator";
}

bool is_lone_colon(const PreprocessedCode& code, size_t i) {
  return code[i] == ":" && code[i - 1] != ":" && code[i + 1] != ":";
}

// For a word outside any initialiser, in the declaration that starts at `first`.
std::optional<DeclaredName::Kind> kind_declared_at(const PreprocessedCode& code, size_t first,
                                                   size_t i, bool is_inner) {
  using Kind = DeclaredName::Kind;
  const std::string_view before = code[i - 1];
  const std::string_view next = code[i + 1];
  if (code[first] == "using") {
    if (code[first + 1] == "namespace") {
      if (next == ";") return Kind::kDirective;
    } else if (next == "=" || next == ";") {
      return next == "=" ? Kind::kType : Kind::kImport;
    }
    return std::nullopt;
  }
  if (before == "namespace") return Kind::kNamespace;
  if (before == "using") return Kind::kType;  // An alias template.
  if (follows_class_key(code, i)) {
    if (next == "{" || next == "final" || (next == ":" && !code.is_at(i + 1, "::")))
      return Kind::kType;
    return Kind::kMention;
  }
  if (!follows_type(code, i, is_inner)) return std::nullopt;
  if (next == "(") {
    const bool is_number = std::isdigit(static_cast<unsigned char>(code[i + 2][0])) != 0;
    return is_number ? Kind::kValue : Kind::kFunction;
  }
  const bool is_whole = next == ";" || next == "," || next == "[" || next == "{" || next == ")" ||
                        (next == "=" && !code.is_at(i + 1, "=="));
  if (!is_whole) return std::nullopt;
  return code[first] == "typedef" || before == "}" ? Kind::kType : Kind::kValue;
}

}  // namespace

std::vector<DeclaredName> declared_names_in(const PreprocessedCode& code) {
  std::vector<DeclaredName> names;
  std::vector<Braces> scopes(1);
  size_t first = 0;
  size_t nested_until = 0;  // The end of the outermost parentheses or template arguments.
  bool is_in_value = false;
  bool is_in_list = false;  // Of bases, or of a constructor's initialisers.
  for (size_t i = 0; i + 2 < code.size(); ++i) {
    const std::string_view token = code[i];
    const bool is_nested = i < nested_until;
    if (token == "{") {
      scopes.push_back(braces_at(code, first, i, scopes.back()));
      scopes.back().is_in_value = std::exchange(is_in_value, false);
    } else if (token == ";") {
      is_in_value = false;
    } else if (token == "}" && scopes.size() > 1) {
      is_in_value = scopes.back().is_in_value;
      for (const size_t name : scopes.back().declared) names[name].close = i;
      scopes.pop_back();
    } else if (!is_nested && (token == "(" || token == "[" || token == "<")) {
      nested_until = code.after(i);
    } else if (!is_nested && (starts_value(code, i) || token == ",")) {
      is_in_value = token == "=";
    } else if (is_lone_colon(code, i)) {
      is_in_list = !scopes.back().is_inner && !is_nested && !is_in_value;
    } else if (!is_in_value && !is_in_list && is_word(token)) {
      Braces& scope = scopes.back();
      const bool is_inner = scope.is_inner || is_nested;
      std::optional<DeclaredName::Kind> kind;
      if (!scope.is_enumeration) {
        kind = kind_declared_at(code, first, i, is_inner);
      } else if (code[i - 1] == "{" || code[i - 1] == ",") {
        kind = DeclaredName::Kind::kValue;
      }
      if (kind && (code.is_sdks(i) || code.is_authors(i))) {
        scope.declared.push_back(names.size());
        names.push_back({i, *kind, scope.space, is_inner, scope.open, code.size()});
      }
    }
    if (ends_declaration(token)) {
      first = i + 1;
      is_in_list = false;
    }
  }
  return names;
}

}  // namespace foothill::cli
