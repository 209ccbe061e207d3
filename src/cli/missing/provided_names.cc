#include "cli/missing/provided_names.h"

#include <algorithm>

#include "base/text.h"
#include "cli/compiler.h"
#include "cli/missing/source_tree.h"
#include "cli/project/names.h"
#include "opbase/custom_packages.h"

namespace foothill::cli {

ProvidedNames::ProvidedNames() : include_folders_(client_include_folders()) {
  include_folders_.push_back(ascendc_include_folder());
  std::vector<fs::path> roots = {sdk_root() / "include"};
  for (const fs::path& package : custom_operator_packages()) {
    roots.push_back(package / kPackageHeaders);
    include_folders_.push_back(roots.back());
  }
  const SourceTree headers(roots);
  for (const ParsedSource& header : headers.sources) {
    // No program includes the parts of the kernel language, whose names are common ones.
    if (header.path.parent_path().filename() != "language") {
      header_names_.insert(header.path.filename());
    }
    for (const Macro& macro : header.macros) {
      if (macro.last_line == Macro().last_line) macros.emplace(macro.name);
    }
    headers.macros.expand(header, header.code, [&](const std::vector<Token>& tokens) {
      outline.read(Code(tokens), [](const Statement&) {});
    });
  }
  for (const auto& [scope, name, type] : outline.members) {
    if (scope.empty() || outline.scopes.contains({scope, ScopeKind::kNamespace}))
      names_.insert(name);
  }
  for (const SourceTree::OuterHeader& header : headers.outer_headers) {
    if (header.name.find('/') == std::string::npos) standard_headers.push_back(header.name);
  }
}

void ProvidedNames::add_operator(const std::string& type) {
  for (const char* prefix : {"aclnn", "aclnnInner"}) {
    names_.insert({prefix + type, prefix + type + "GetWorkspaceSize"});
    generated_header_names_.insert(
        {text("{}_{}.h", prefix, snake_case(type)), text("{}_{}.h", prefix, old_snake_case(type))});
  }
}

void ProvidedNames::add_front_end(const fs::path& file) {
  generated_header_names_.insert({file.filename(), "aclnn_util.h"});
}

bool ProvidedNames::has(std::string_view name) const {
  return names_.contains(name) || macros.contains(name);
}

bool ProvidedNames::has_header(const fs::path& header, bool is_in_api_folder) const {
  // Outside the vendor's folders, the build's own -I flags decide what comes before the name.
  return generated_header_names_.contains(header.filename()) ||
         (!is_in_api_folder && header_names_.contains(header.filename())) ||
         std::ranges::any_of(include_folders_,
                             [&](const fs::path& folder) { return is_file(folder / header); });
}

}  // namespace foothill::cli
