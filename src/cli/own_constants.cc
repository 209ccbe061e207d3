#include "cli/own_constants.h"

#include <map>
#include <optional>
#include <vector>

#include "base/text.h"

namespace foothill::cli {
namespace {

constexpr std::string_view kLanguageSpace = "AscendC";

struct ConstantScope {
  // The namespace that gets what is declared here, which is empty for the global one. None in a
  // class or a function.
  std::optional<std::string_view> space;
  bool is_enumeration = false;
};

// Of what follows a brace, which ends the declaration that starts at `first`.
ConstantScope scope_within(const PreprocessedCode& code, size_t first, size_t brace,
                           const ConstantScope& outer) {
  if (code[brace - 1] == R"("C")" || code[brace - 1] == R"("C++")") return outer;
  if (code[first] == "inline" || code[first] == "typedef") ++first;
  if (code[first] == "namespace")
    return first + 1 == brace ? outer : ConstantScope{code[brace - 1]};
  if (code[first] == "enum" && code[first + 1] != "class" && code[first + 1] != "struct")
    return {outer.space, true};
  return {};
}

bool declares_constant(const PreprocessedCode& code, size_t i, const ConstantScope& scope) {
  if (scope.is_enumeration) return code[i - 1] == "{" || code[i - 1] == ",";
  static const std::set<std::string_view> kNoTypes = {"class", "struct", "enum", "namespace",
                                                      "using"};
  const bool follows_type =
      code[i - 1] == "," || (is_word(code[i - 1]) && !kNoTypes.contains(code[i - 1]));
  return follows_type && ((code[i + 1] == "=" && !code.is_at(i + 1, "==")) || code[i + 1] == "{");
}

struct OwnConstant {
  std::string_view space;
  size_t token;
  // From its declaration on, the author's has another name.
  bool is_renamed;
};

class OwnConstants {
 public:
  OwnConstants(const PreprocessedCode& code, Edits& edits) : code_(code), edits_(edits) {}

  void note_name(size_t i, const ConstantScope& scope) {
    if (code_.is_sdks(i)) {
      if (scope.space == kLanguageSpace && code_[i - 2] == "constexpr" && code_[i + 1] == "=")
        of_language_.insert(code_[i]);
    } else if (of_language_.contains(code_[i]) && declares_constant(code_, i, scope)) {
      ++declarations_[code_[i]];
      if (!scope.space) return;
      const bool meets_ours = scope.space->empty() || scope.space == kLanguageSpace ||
                              used_globally_.contains(*scope.space);
      own_.emplace(code_[i], OwnConstant{*scope.space, i, meets_ours});
    }
  }

  // For `using namespace`, which starts at `first` and ends at `last`.
  void note_directive(size_t first, size_t last, const ConstantScope& scope) {
    const bool is_global = scope.space == "";
    if (is_global) used_globally_.insert(code_[last - 1]);
    for (auto& [name, constant] : own_) {
      if (constant.space != code_[last - 1] || constant.space == kLanguageSpace) continue;
      constant.is_renamed = constant.is_renamed || is_global;
      if (!is_global) directives_.push_back({name, first, last});
    }
  }

  void apply() {
    std::map<std::string_view, const OwnConstant*> renamed;
    for (const auto& [name, constant] : own_) {
      if (constant.is_renamed) renamed.emplace(name, &constant);
    }
    // In an inner scope, a using-declaration hides ours. It could clash with another of that name.
    for (const auto& [name, first, last] : directives_) {
      if (!renamed.contains(name) && declarations_[name] == 1)
        edits_.insert_after(last, text(" using {}::{};", code_.text_of(first + 2, last), name));
    }
    for (size_t i = 0; !renamed.empty() && i < code_.size(); ++i) {
      const auto found = renamed.find(code_[i]);
      if (found == renamed.end() || i < found->second->token || code_.is_sdks(i)) continue;
      const bool names_language = code_[i - 3] == kLanguageSpace && code_.is_at(i - 2, "::");
      if (!names_language || found->second->space == kLanguageSpace) edits_.insert_after(i, "_");
    }
  }

 private:
  struct Directive {
    std::string_view name;
    size_t first;
    size_t last;
  };

  const PreprocessedCode& code_;
  Edits& edits_;
  std::set<std::string_view> of_language_;
  std::multimap<std::string_view, OwnConstant> own_;
  std::map<std::string_view, int> declarations_;  // By the author, in any scope.
  std::set<std::string_view> used_globally_;
  std::vector<Directive> directives_;
};

// The compiler's built-ins are global, so one such as vmax would clash with the author's variable.
// Unless the author also calls it, ours gets another name.
class OwnGlobals {
 public:
  explicit OwnGlobals(const PreprocessedCode& code) : code_(code) {}

  void note_name(size_t i, const ConstantScope& scope) {
    const std::string_view name = code_[i];
    const bool is_enumerator = scope.is_enumeration && declares_constant(code_, i, scope);
    if (code_.is_sdks(i)) {
      if (scope.space == "" && (is_enumerator || code_[i + 1] == "(")) built_in_.insert(name);
    } else if (built_in_.contains(name) && code_.is_authors(i)) {
      const bool is_pointer = code_[i - 1] == "*" && code_[i + 1] != "(";
      const bool has_no_value =
          is_word(code_[i - 1]) && (code_[i + 1] == ";" || code_[i + 1] == "[");
      if (scope.space == "" && (is_pointer || has_no_value || declares_constant(code_, i, scope)))
        own_.insert(name);
      if (code_[i + 1] == "(") called_.insert(name);
    }
  }

  void apply(Edits& edits) const {
    for (size_t i = 0; !own_.empty() && i < code_.size(); ++i) {
      if (own_.contains(code_[i]) && !called_.contains(code_[i]) && code_.is_sdks(i))
        edits.insert_after(i, "_");
    }
  }

 private:
  const PreprocessedCode& code_;
  std::set<std::string_view> built_in_;
  std::set<std::string_view> own_;
  std::set<std::string_view> called_;
};

}  // namespace

void prefer_own_constants(const PreprocessedCode& code, Edits& edits) {
  OwnConstants constants(code, edits);
  OwnGlobals globals(code);
  std::vector<ConstantScope> scopes = {{""}};
  for (size_t i = 0, first = 0, parentheses = 0; i < code.size(); ++i) {
    const std::string_view token = code[i];
    if (token == "{") {
      scopes.push_back(scope_within(code, first, i, scopes.back()));
    } else if (token == "}" && scopes.size() > 1) {
      scopes.pop_back();
    } else if (token == "(" || (token == ")" && parentheses > 0)) {
      parentheses = token == "(" ? parentheses + 1 : parentheses - 1;
    } else if (token == ";" && code[first] == "using" && code[first + 1] == "namespace") {
      if (code.is_authors(i)) constants.note_directive(first, i, scopes.back());
    } else if (is_word(token)) {
      const bool is_parameter = parentheses > 0 || code[first] == "template";
      constants.note_name(i, is_parameter ? ConstantScope{} : scopes.back());
      globals.note_name(i, parentheses > 0 ? ConstantScope{} : scopes.back());
    }
    if (ends_declaration(token)) first = i + 1;
  }
  constants.apply();
  globals.apply(edits);
}

}  // namespace foothill::cli
