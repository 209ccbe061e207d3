#include "cli/own_types.h"

#include <cctype>
#include <vector>

namespace foothill::cli {
namespace {

enum class Home { kGlobal, kLanguage, kLibrary, kOwnNamespace, kBody };

// Of what follows a brace, which ends the declaration that starts at `first`.
Home home_within(const PreprocessedCode& code, size_t first, size_t brace, Home outer) {
  if (code[brace - 1] == R"("C")" || code[brace - 1] == R"("C++")") return outer;
  if (code[first] == "inline") ++first;
  if (code[first] != "namespace") return Home::kBody;
  if (outer != Home::kGlobal || first + 1 == brace) return outer;
  return code[first + 1] == "AscendC" ? Home::kLanguage
         : code.is_sdks(first)        ? Home::kLibrary
                                      : Home::kOwnNamespace;
}

// Whether a class, an enumeration or an alias is defined with this name.
bool names_new_type(const PreprocessedCode& code, size_t i) {
  if (code[i - 1] == "using") return code[i + 1] == "=";
  if (code[i - 1] == "}") return code[i + 1] == ";";  // Of a typedef, or else an object.
  size_t key = i - 1;
  while (code[key] == ")") key = code.partner(key) - 2;  // alignas(8), or an attribute.
  const bool has_body = code[i + 1] == "{" || code[i + 1] == "final" ||
                        (code[i + 1] == ":" && !code.is_at(i + 1, "::"));
  return has_body && (code[key] == "struct" || code[key] == "class" || code[key] == "enum" ||
                      code[key] == "union");
}

struct NameUses {
  std::set<std::string_view> of_language;
  std::set<std::string_view> own_global;
  std::set<std::string_view> own_in_language;
  std::set<std::string_view> meant_as_languages;  // By the author.
  std::set<std::string_view> in_library_symbols;

  void note(const PreprocessedCode& code, size_t i, Home home, Home around) {
    const std::string_view name = code[i];
    if (code.is_sdks(i)) {
      if (home == Home::kLanguage && (names_new_type(code, i) || code[i + 1] == "("))
        of_language.insert(name);
    } else if (home != Home::kBody && home != Home::kOwnNamespace && names_new_type(code, i)) {
      (home == Home::kGlobal ? own_global : own_in_language).insert(name);
    } else if (around == Home::kLanguage || code[i - 1] == "." || code.is_at(i - 2, "->") ||
               (code.is_at(i - 2, "::") && code[i - 3] != name && is_word(code[i - 3]))) {
      meant_as_languages.insert(name);
    }
  }

  bool must_make_way(std::string_view name) const {
    return of_language.contains(name) && !in_library_symbols.contains(name) &&
           (own_in_language.contains(name) ||
            (own_global.contains(name) && !meant_as_languages.contains(name)));
  }
};

bool is_capitalised(std::string_view token) {
  return std::isupper(static_cast<unsigned char>(token[0])) != 0;
}

}  // namespace

void make_way_for_own_types(const PreprocessedCode& code, Edits& edits) {
  NameUses uses;
  // Each open brace's home, and that of the nearest namespace.
  std::vector<std::pair<Home, Home>> homes = {{Home::kGlobal, Home::kGlobal}};
  for (size_t i = 0, first = 0; i < code.size(); ++i) {
    const auto [home, around] = homes.back();
    if (code[i] == "{") {
      const Home inner = home_within(code, first, i, home);
      homes.emplace_back(inner, inner == Home::kBody ? around : inner);
    } else if (code[i] == "}" && homes.size() > 1) {
      homes.pop_back();
    } else if (code[i] == "(" && home == Home::kLibrary && code[code.after(i)] == ";") {
      for (size_t j = i, end = code.after(i); j < end; ++j) uses.in_library_symbols.insert(code[j]);
    } else if (is_capitalised(code[i]) && (code.is_sdks(i) || code.is_authors(i))) {
      uses.note(code, i, home, around);
    }
    if (ends_declaration(code[i])) first = i + 1;
  }
  for (size_t i = 0; i < code.size(); ++i) {
    if (is_capitalised(code[i]) && uses.must_make_way(code[i]) && code.is_sdks(i))
      edits.insert_after(i, "_");
  }
}

}  // namespace foothill::cli
