#include "cli/missing/missing.h"

#include <deque>
#include <map>

#include "base/error.h"
#include "cli/missing/api_names.h"
#include "cli/missing/findings.h"
#include "cli/missing/other_files.h"
#include "cli/missing/provided_names.h"
#include "cli/missing/source_tree.h"
#include "cli/missing/unit_check.h"

namespace foothill::cli {
namespace {

// A path within a project's op_kernel/ needs the structs that its op_host/ defines.
Names tiling_types_beside(const fs::path& root) {
  fs::path folder = fs::absolute(root).lexically_normal();
  while (folder.has_relative_path() && folder.filename() != "op_kernel") {
    folder = folder.parent_path();
  }
  if (!folder.has_relative_path()) return {};
  const SourceTree host({folder.replace_filename("op_host")});
  Names types;
  for (const ParsedSource& source : host.sources) {
    types.merge(NameScan(source, host.macros).tiling_types);
  }
  return types;
}

class Search {
 public:
  explicit Search(const std::vector<fs::path>& roots) : tree_(roots) {
    for (const fs::path& root : roots) provided_.tiling_types.merge(tiling_types_beside(root));
    for (const ParsedSource& source : tree_.sources) {
      if (source.path.parent_path().filename() == "op_api") provided_.add_front_end(source.path);
      // A unit is slow to find in a large tree, and few sources need theirs.
      if (!scans_.emplace_back(source, tree_.macros).references.empty()) {
        const SourceSet unit = tree_.compiled_with(source);
        scans_.pop_back();
        scans_.emplace_back(source, tree_.macros, &unit);
      }
      collect_definitions(scans_.back());
    }
  }

  MissingReport run() {
    findings_.gaps = tree_.failures;
    check_names();
    check_units(tree_, scans_, provided_, findings_);
    check_other_files();
    findings_.remark("Not read, because they are links to nothing", tree_.broken_links);
    MissingReport report = {{}, tree_.sources.size(), findings_.gaps, findings_.remarks};
    for (const auto& [name, entry] : findings_.missing) report.missing.push_back(entry);
    return report;
  }

 private:
  void collect_definitions(const NameScan& scan) {
    variables_.insert(scan.variables.begin(), scan.variables.end());
    provided_.tiling_types.insert(scan.tiling_types.begin(), scan.tiling_types.end());
    for (const std::string& type : scan.operator_types) provided_.add_operator(type);
    for (const std::string& name : scan.functions_and_types) {
      (scan.uses.contains({name, NameUse::kLookUp}) ? variables_ : definitions_).insert(name);
    }
    for (const auto& [use, line] : scan.uses) {
      if (use.second == NameUse::kCall) called_.insert(use.first);
    }
  }

  // A pointer or a wrapper with a function's name does not replace the function that it is set to.
  bool is_own(const std::string& name, NameUse use) const {
    if (definitions_.contains(name)) return true;
    if (use == NameUse::kLookUp || (use == NameUse::kString && called_.contains(name)))
      return false;
    return variables_.contains(name);
  }

  void check_names() {
    Names stand_ins;
    for (size_t i = 0; i < scans_.size(); ++i) {
      const fs::path& file = tree_.sources[i].path;
      for (const auto& [use, line] : scans_[i].uses) {
        const std::string& name = use.first;
        if (provided_.has(name)) continue;
        if (!is_own(name, use.second)) {
          findings_.note(name, file, line);
        } else if (use.second == NameUse::kCall && spelling_of(name) == Spelling::kLibrary) {
          stand_ins.insert(name);
        }
      }
      for (const auto& [line, reason] : scans_[i].doubts) {
        findings_.gaps.push_back(text("{}:{}: {}", file.string(), line, reason));
      }
    }
    std::erase_if(stand_ins,
                  [&](const std::string& name) { return findings_.missing.contains(name); });
    findings_.remark("Not in Foothill, but defined by these sources", stand_ins);
  }

  void check_other_files() {
    std::map<std::string, int> counts;
    for (const fs::path& file : tree_.other_files) {
      ++counts[file.has_extension() ? file.extension().string() : "without a suffix"];
      try {
        Names names = functions_mentioned_in(file);
        std::erase_if(names, [&](const std::string& name) {
          return provided_.has(name) || is_own(name, NameUse::kMention) ||
                 findings_.missing.contains(name);
        });
        if (names.empty()) continue;
        findings_.gaps.push_back(
            text("{} is not C or C++, but mentions {}", file.string(), some_of(names)));
      } catch (const Error& error) {
        findings_.gaps.emplace_back(error.what());
      }
    }
    Names kinds;
    for (const auto& [suffix, count] : counts) kinds.insert(text("{} ({})", suffix, count));
    if (kinds.empty()) return;
    findings_.remarks.push_back("Not read as C or C++: the files " + some_of(kinds));
  }

  const SourceTree tree_;
  std::deque<NameScan> scans_;  // One for each source.
  ProvidedNames provided_;
  Names variables_;  // With macros, and wrappers.
  Names definitions_;
  Names called_;
  Findings findings_;
};

}  // namespace

MissingReport find_missing(const std::vector<fs::path>& roots) { return Search(roots).run(); }

}  // namespace foothill::cli
