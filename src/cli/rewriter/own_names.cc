#include "cli/rewriter/own_names.h"

#include <algorithm>
#include <map>
#include <vector>

#include "base/text.h"
#include "cli/rewriter/declared_names.h"

namespace foothill::cli {
namespace {

using NameKind = DeclaredName::Kind;
constexpr std::string_view kLanguageSpace = "AscendC";

bool is_seen_with_language(const DeclaredName& name) {
  return !name.is_inner && (name.space.empty() || name.space == kLanguageSpace);
}

bool is_scope(const DeclaredName& name) {
  return name.kind == NameKind::kType || name.kind == NameKind::kNamespace;
}

struct Namesakes {
  std::vector<DeclaredName> of_sdk;
  std::vector<DeclaredName> of_author;
  std::vector<size_t> tokens;
};

// A use that is wrongly taken for the author's does not compile, but one that is wrongly taken for
// the language's may change a value. So a use is the language's only where that is certain.
class OwnNames {
 public:
  explicit OwnNames(const PreprocessedCode& code) : code_(code) {
    for (const DeclaredName& name : declared_names_in(code)) {
      const bool is_sdks = code.is_sdks(name.token);
      if (name.kind == NameKind::kDirective) {
        if (!is_sdks) directives_.push_back(name);
        if (is_sdks && is_seen_with_language(name)) sdk_spaces_.insert(code[name.token]);
        continue;
      }
      Namesakes& all = names_[code[name.token]];
      (is_sdks ? all.of_sdk : all.of_author).push_back(name);
      if (is_sdks && name.kind == NameKind::kFunction) note_library_function(name);
      if (!is_sdks && name.kind == NameKind::kNamespace) note_namespace(name);
    }
  }

  void apply(Edits& edits) {
    std::map<std::string_view, std::pair<DeclaredName, DeclaredName>> clashes;
    for (const auto& entry : names_) {
      const Namesakes& all = entry.second;
      const DeclaredName* ours = all.of_author.empty() ? nullptr : languages_among(all);
      if (ours == nullptr) continue;
      const auto own = std::ranges::find_if(all.of_author, [&](const DeclaredName& one) {
        return can_clash(one, all) && (is_seen_with_language(one) || exposure_of(one, all) != 0);
      });
      if (own != all.of_author.end()) {
        clashes.try_emplace(entry.first, *own, *ours);
      } else if (all.of_author.size() == 1 && can_clash(all.of_author[0], all)) {
        hide_in_inner_scopes(all.of_author[0], edits);
      }
    }
    for (size_t i = 0; !clashes.empty() && i < code_.size(); ++i) {
      if (clashes.contains(code_[i])) names_[code_[i]].tokens.push_back(i);
    }
    for (const auto& [name, pair] : clashes) {
      const auto& [own, ours] = pair;
      const Namesakes& all = names_[name];
      if (!can_rename(own, ours, all)) continue;
      for (const size_t i : all.tokens) {
        if (code_.is_sdks(i) || means_languages(i, own, ours, all)) edits.insert_after(i, "_");
      }
    }
  }

 private:
  // The library's symbol for it holds its name and those of its parameters' types.
  void note_library_function(const DeclaredName& function) {
    const size_t end = code_.after(function.token + 1);
    if (code_[code_[end] == "const" ? end + 1 : end] != ";") return;
    for (size_t i = function.token; i < end; ++i) in_library_symbols_.insert(code_[i]);
  }

  void note_namespace(const DeclaredName& name) {
    size_t last = name.token;
    while (!ends_declaration(code_[last + 1])) ++last;
    if (code_[last + 1] == "{") {
      blocks_.emplace(code_[last], std::pair(last, code_.after(last + 1)));
    } else if (language_spaces_.contains(code_[last])) {
      language_spaces_.insert(code_[name.token]);
    }
  }

  bool is_within(size_t i, std::string_view space) const {
    const auto [first, end] = blocks_.equal_range(space);
    return std::any_of(first, end, [&](const auto& block) {
      return block.second.first < i && i < block.second.second;
    });
  }

  // Whether the token shares a scope, other than the global one, with a declaration of the
  // author's.
  bool is_near_own(size_t i, const Namesakes& all) const {
    return std::ranges::any_of(all.of_author, [&](const DeclaredName& name) {
      return name.token == i || (name.open != 0 && name.open < i && i < name.close) ||
             (!name.is_inner && is_within(i, name.space));
    });
  }

  bool is_languages(const DeclaredName& sdks) const {
    return !sdks.is_inner && sdk_spaces_.contains(sdks.space);
  }

  const DeclaredName* languages_among(const Namesakes& all) const {
    const auto found = std::ranges::find_if(all.of_sdk, [&](const DeclaredName& name) {
      return is_languages(name) && name.kind != NameKind::kMention &&
             code_.place_of(name.token).find("include/ascendc/") != std::string::npos;
    });
    return found == all.of_sdk.end() ? nullptr : &*found;
  }

  // Functions overload, and the language's give way, unless neither has parameters.
  bool can_clash(const DeclaredName& own, const Namesakes& all) const {
    if (own.is_inner || own.kind == NameKind::kMention || own.kind == NameKind::kImport)
      return false;
    return std::ranges::none_of(all.of_sdk, [&](const DeclaredName& ours) {
      if (!is_languages(ours)) return false;
      if (ours.kind == NameKind::kImport) return own.kind == NameKind::kFunction;
      if (ours.kind != own.kind) return false;
      return own.kind == NameKind::kFunction &&
             (code_[own.token + 2] != ")" || code_[ours.token + 2] != ")");
    });
  }

  // The token from which a name in the author's namespace is seen everywhere, or 0.
  size_t exposure_of(const DeclaredName& own, const Namesakes& all) const {
    for (const DeclaredName& directive : directives_) {
      if (code_[directive.token] == own.space && !directive.is_inner && directive.space.empty())
        return std::max(directive.token, own.token);
    }
    for (const DeclaredName& name : all.of_author) {
      if (name.kind == NameKind::kImport && !name.is_inner && name.space.empty() &&
          code_[name.token - 3] == own.space)
        return name.token;
    }
    return 0;
  }

  // There a using-declaration hides the language's name.
  void hide_in_inner_scopes(const DeclaredName& own, Edits& edits) const {
    if (own.kind == NameKind::kNamespace) return;
    for (const DeclaredName& directive : directives_) {
      if (code_[directive.token] != own.space || directive.token < own.token) continue;
      size_t first = directive.token;
      while (code_[first - 1] != "namespace") --first;
      edits.insert_after(
          directive.token + 1,
          text(" using {}::{};", code_.text_of(first, directive.token + 1), code_[own.token]));
    }
  }

  bool is_qualified(size_t i) const { return code_.is_at(i - 2, "::") && code_[i - 3] != "return"; }
  bool is_member(size_t i) const { return code_[i - 1] == "." || code_.is_at(i - 2, "->"); }

  bool can_rename(const DeclaredName& own, const DeclaredName& ours, const Namesakes& all) const {
    const bool is_constant = ours.kind == NameKind::kValue && code_[ours.token + 1] != ";";
    // A namespace may be in those symbols without being spelt there.
    if (ours.kind == NameKind::kNamespace) return false;
    if (!is_constant && in_library_symbols_.contains(code_[own.token])) return false;
    // It may be one of the library's variables.
    if (ours.kind == NameKind::kImport &&
        std::ranges::any_of(all.of_sdk, [&](const DeclaredName& name) {
          return name.kind == NameKind::kValue && !name.is_inner;
        }))
      return false;
    const size_t exposure = is_seen_with_language(own) ? own.token : exposure_of(own, all);
    return std::ranges::none_of(all.tokens, [&](size_t i) {
      if (code_.is_sdks(i)) return false;
      if (!code_.is_authors(i)) return true;
      if (is_qualified(i))
        return code_[i - 4] == "using" && language_spaces_.contains(code_[i - 3]);
      // Until the author's is seen everywhere, a use may be of the language's.
      return !is_member(i) && all.of_author.front().token < i && i < exposure &&
             !is_near_own(i, all);
    });
  }

  bool means_languages(size_t i, const DeclaredName& own, const DeclaredName& ours,
                       const Namesakes& all) const {
    const bool has_inner = std::ranges::any_of(all.of_author, &DeclaredName::is_inner);
    if (is_member(i)) return !has_inner;
    if (is_qualified(i)) {
      if (language_spaces_.contains(code_[i - 3])) return own.space != kLanguageSpace;
      const auto scope = names_.find(code_[i - 3]);
      return scope != names_.end() && std::ranges::any_of(scope->second.of_sdk, is_scope) &&
             std::ranges::none_of(scope->second.of_author, is_scope);
    }
    // A class may use a member before it declares it.
    if (i < all.of_author.front().token) return !has_inner || !is_near_own(i, all);
    if (has_inner) return false;
    if (std::ranges::count(all.of_author, i, &DeclaredName::token) != 0) return false;
    const bool opens_scope = code_.is_at(i + 1, "::");
    if (opens_scope && !is_scope(own)) return true;
    if (own.kind == NameKind::kNamespace) return !opens_scope && code_[i + 1] != ";";
    // Inside the language's namespace, only a constant of the author's wins from outside.
    return own.space != kLanguageSpace &&
           (own.kind != NameKind::kValue || ours.kind != NameKind::kValue) &&
           is_within(i, kLanguageSpace);
  }

  const PreprocessedCode& code_;
  std::map<std::string_view, Namesakes> names_;
  std::vector<DeclaredName> directives_;
  std::set<std::string_view> in_library_symbols_;
  std::set<std::string_view> sdk_spaces_ = {"", kLanguageSpace};  // With those that they use.
  std::set<std::string_view> language_spaces_ = {kLanguageSpace, "tik2"};  // With its aliases.
  // Where the author's namespaces open and close.
  std::multimap<std::string_view, std::pair<size_t, size_t>> blocks_;
};

}  // namespace

void make_way_for_own_names(const PreprocessedCode& code, Edits& edits) {
  OwnNames(code).apply(edits);
}

}  // namespace foothill::cli
