// The outlines of many files, in which names are looked up much as a compiler would.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "cli/missing/outline.h"
#include "cli/missing/parsed_source.h"

namespace foothill::cli {

class Scopes {
 public:
  // What has no `source` is a library's, and every file sees it.
  void add(const Outline& outline, const ParsedSource* source = nullptr);

  // Looks in a scope, and in those that it is linked to. Only libraries and `visible` count. Gives
  // the type of a variable that has only one, "" for anything else, and nothing if it is not there.
  std::optional<std::string> find(const std::string& scope, const std::string& name,
                                  const SourceSet& visible) const;

  // Whether all members are known: it is a library's namespace, or its type with no unknown base.
  bool is_library_scope(const std::string& scope, const SourceSet& visible) const;

  bool is_type(const std::string& scope) const;  // And nowhere a namespace.

 private:
  using Sources = std::vector<const ParsedSource*>;

  struct Scope {
    std::map<ScopeKind, Sources> definitions;
    std::map<std::string, std::map<std::string, Sources>> members;  // By name, and then by type.
    std::map<std::string, Sources> links;
  };

  // The scope and all that it is linked to. One that no file knows is null.
  std::vector<const Scope*> reached_from(const std::string& scope, const SourceSet& visible) const;

  std::unordered_map<std::string, Scope> scopes_;
};

}  // namespace foothill::cli
