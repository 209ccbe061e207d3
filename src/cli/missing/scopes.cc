#include "cli/missing/scopes.h"

namespace foothill::cli {
namespace {

bool is_visible(const std::vector<const ParsedSource*>& sources, const SourceSet& visible) {
  return std::ranges::any_of(sources, [&](const ParsedSource* source) {
    return source == nullptr || visible.contains(source);
  });
}

}  // namespace

void Scopes::add(const Outline& outline, const ParsedSource* source) {
  for (const auto& [scope, kind] : outline.scopes) {
    scopes_[scope].definitions[kind].push_back(source);
  }
  for (const auto& [scope, name, type] : outline.members) {
    scopes_[scope].members[name][type].push_back(source);
  }
  for (const auto& [scope, other] : outline.links) scopes_[scope].links[other].push_back(source);
}

std::vector<const Scopes::Scope*> Scopes::reached_from(const std::string& scope,
                                                       const SourceSet& visible) const {
  std::vector<const Scope*> reached;
  const auto reach = [&](const std::string& name) {
    const auto found = scopes_.find(name);
    const Scope* next = found == scopes_.end() ? nullptr : &found->second;
    if (std::ranges::count(reached, next) == 0) reached.push_back(next);
  };
  reach(scope);
  for (size_t done = 0; done < reached.size();) {
    const Scope* next = reached[done++];
    if (next == nullptr) continue;
    for (const auto& [other, sources] : next->links) {
      if (is_visible(sources, visible)) reach(other);
    }
  }
  return reached;
}

std::optional<std::string> Scopes::find(const std::string& scope, const std::string& name,
                                        const SourceSet& visible) const {
  std::optional<std::string> found;
  for (const Scope* next : reached_from(scope, visible)) {
    if (next == nullptr || !next->members.contains(name)) continue;
    for (const auto& [type, sources] : next->members.at(name)) {
      if (is_visible(sources, visible)) found = found.value_or(type) == type ? type : "";
    }
  }
  return found;
}

bool Scopes::is_type(const std::string& scope) const {
  const auto found = scopes_.find(scope);
  return found != scopes_.end() && found->second.definitions.contains(ScopeKind::kType) &&
         !found->second.definitions.contains(ScopeKind::kNamespace);
}

bool Scopes::is_library_scope(const std::string& scope, const SourceSet& visible) const {
  const auto defined_as = [](const Scope* next, ScopeKind kind) {
    return next != nullptr && next->definitions.contains(kind) ? next->definitions.at(kind)
                                                               : Sources();
  };
  const std::vector<const Scope*> reached = reached_from(scope, visible);
  if (is_visible(defined_as(reached[0], ScopeKind::kNamespace), {})) return true;
  return std::ranges::all_of(reached, [&](const Scope* next) {
    const Sources types = defined_as(next, ScopeKind::kType);
    if (std::ranges::any_of(types, [&](auto source) { return visible.contains(source); })) {
      return false;
    }
    return is_visible(types, {}) || is_visible(defined_as(next, ScopeKind::kNamespace), {});
  });
}

}  // namespace foothill::cli
