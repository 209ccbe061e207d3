#include "cli/missing/provided_names.h"

#include <algorithm>

#include "base/text.h"
#include "cli/compiler.h"
#include "cli/missing/api_names.h"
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
  const auto add_words = [&](const std::vector<Token>& tokens) {
    for (const Token& token : tokens) {
      if (is_word(token.text) && !words_.contains(token.text)) words_.emplace(token.text);
    }
  };
  for (const ParsedSource& header : headers.sources) {
    header_names_.insert(header.path.filename());
    for (const Macro& macro : header.macros) words_.emplace(macro.name);
    headers.macros.expand(header, header.code, add_words);
  }
}

void ProvidedNames::add_operator(const std::string& type) {
  for (const char* prefix : {"aclnn", "aclnnInner"}) {
    words_.insert({prefix + type, prefix + type + "GetWorkspaceSize"});
    generated_header_names_.insert(
        {text("{}_{}.h", prefix, snake_case(type)), text("{}_{}.h", prefix, old_snake_case(type))});
  }
}

void ProvidedNames::add_front_end(const fs::path& file) {
  generated_header_names_.insert({file.filename(), "aclnn_util.h"});
}

bool ProvidedNames::has(std::string_view name) const {
  return words_.contains(name.substr(name.rfind(':') + 1));
}

bool ProvidedNames::has_header(const fs::path& header) const {
  // Outside the vendor's folders, the build's own -I flags decide what comes before the name.
  return generated_header_names_.contains(header.filename()) ||
         (!is_in_api_folder(header) && header_names_.contains(header.filename())) ||
         std::ranges::any_of(include_folders_,
                             [&](const fs::path& folder) { return is_file(folder / header); });
}

}  // namespace foothill::cli
