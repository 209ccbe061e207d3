#include "cli/missing/name_lookup.h"

#include <utility>

#include "cli/missing/api_names.h"

namespace foothill::cli {

NameLookup::NameLookup(const ProvidedNames& provided) : everywhere_(provided.macros) {
  everywhere_.insert(provided.tiling_types.begin(), provided.tiling_types.end());
  scopes_.add(provided.outline);
}

void NameLookup::add_source(const ParsedSource& source, const NameScan& scan) {
  Outline macros;
  for (const Macro& macro : source.macros) macros.members.emplace("", macro.name, "");
  scopes_.add(macros, &source);
  scopes_.add(scan.outline, &source);
}

void NameLookup::add_system_headers(std::string preprocessed) {
  const ParsedSource source("", std::move(preprocessed));
  for (const Macro& macro : source.macros) everywhere_.emplace(macro.name);
  Outline outline;
  outline.read(Code(source.code), [](const Statement&) {});
  // Their scopes are not the SDK's, so what they lack is not missing from it.
  outline.scopes.clear();
  scopes_.add(outline);
}

std::optional<std::string> NameLookup::unknown_part(const Reference& reference,
                                                    const SourceSet& visible) const {
  std::vector<std::string> path = reference.path;
  if (reference.kind != Reference::Kind::kInScope) {
    if (everywhere_.contains(path[0])) return std::nullopt;
    std::optional<std::string> type;
    // A kernel's arguments lead the compiler to AscendC, with or without a using-directive.
    std::vector<std::string> scopes = {"AscendC"};
    scopes.insert(scopes.end(), reference.scopes.begin(), reference.scopes.end());
    std::ranges::copy_if(reference.qualifiers, std::back_inserter(scopes),
                         [&](const std::string& name) { return !scopes_.is_type(name); });
    for (const std::string& scope : scopes) {
      if (const std::optional<std::string> found = scopes_.find(scope, path[0], visible)) {
        type = type.value_or(*found) == *found ? *found : "";
      }
    }
    if (reference.kind != Reference::Kind::kMember) {
      if (!type) return path[0];
    } else if (path[0] = type.value_or(""); path[0].empty()) {
      return std::nullopt;
    }
  }
  std::string spelling = path[0];
  for (size_t i = 1; i < path.size(); ++i) {
    if (!is_api_namespace(path[i - 1]) && !scopes_.is_library_scope(path[i - 1], visible)) break;
    spelling += "::" + path[i];
    if (everywhere_.contains(path[i]) || path[i] == path[i - 1]) break;
    if (!scopes_.find(path[i - 1], path[i], visible)) return spelling;
  }
  return std::nullopt;
}

}  // namespace foothill::cli
