#include "cli/missing.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "cli/program_scan.h"

namespace foothill::cli {
namespace {

using Scans = std::map<fs::path, SourceScan>;

Scans scan_tree(const fs::path& root) {
  static const std::set<fs::path> kExtensions = {".c",  ".cc",  ".cpp", ".cxx", ".c++", ".h",
                                                 ".hh", ".hpp", ".hxx", ".inc", ".inl"};
  Scans scans;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (kExtensions.contains(entry.path().extension()) && entry.is_regular_file()) {
      scans[entry] = scan_source(read_file(entry));
    }
  }
  return scans;
}

bool is_capital_at(std::string_view name, size_t place) {
  return place < name.size() && name[place] >= 'A' && name[place] <= 'Z';
}

// Clients name their own variables aclSomething too, so only calls and known prefixes count.
bool looks_like_api(const SourceScan::Name& name) {
  const std::string_view word = name.text;
  if (word.starts_with("ACL_") || word.starts_with("ACLNN_")) return true;
  const size_t lower_end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  if (!word.starts_with("acl") || !is_capital_at(word, lower_end)) return false;
  const std::string_view prefix = word.substr(0, lower_end);
  return name.is_called || prefix == "aclnn" || prefix == "aclrt" || prefix == "aclmdl";
}

bool looks_like_api_header(const fs::path& header) {
  const fs::path& first = *header.begin();
  return first == "acl" || first == "aclnn" || first == "aclnnop" ||
         header.filename().string().starts_with("aclnn_");
}

std::vector<MissingName> find_missing(const Scans& scans) {
  const fs::path sdk_include = sdk_root() / "include";
  std::set<std::string> present;
  for (const auto& [file, scan] : scan_tree(sdk_include)) {
    present.insert({file.lexically_relative(sdk_include), file.filename()});
    for (const SourceScan::Name& name : scan.acl_names) present.insert(name.text);
  }
  std::set<fs::path> own_headers;
  for (const auto& [file, scan] : scans) {
    own_headers.insert(file.filename());
    for (const SourceScan::Name& name : scan.acl_names) {
      if (name.is_defined) present.insert(name.text);
    }
  }

  std::vector<MissingName> missing;
  for (const auto& entry : scans) {
    const auto note = [&](const SourceScan::Name& name) {
      if (present.insert(name.text).second) missing.push_back({name.text, entry.first, name.line});
    };
    for (const SourceScan::Name& header : entry.second.includes) {
      const fs::path path = header.text;
      if (looks_like_api_header(path) && !own_headers.contains(path.filename())) note(header);
    }
    for (const SourceScan::Name& name : entry.second.acl_names) {
      if (looks_like_api(name)) note(name);
    }
  }
  std::ranges::sort(missing, {}, &MissingName::name);
  return missing;
}

}  // namespace

std::vector<MissingName> find_missing_in_tree(const fs::path& path) {
  if (!fs::is_directory(path)) return find_missing({{path, scan_source(read_file(path))}});
  const Scans scans = scan_tree(path);
  if (scans.empty()) refuse("{} holds no C or C++ files", path.string());
  return find_missing(scans);
}

std::vector<MissingName> find_missing_in_program(const std::vector<fs::path>& sources,
                                                 const std::vector<fs::path>& include_folders) {
  return find_missing(scan_program(sources, include_folders).files);
}

}  // namespace foothill::cli
