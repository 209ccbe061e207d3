#include "cli/missing/missing.h"

#include <algorithm>
#include <deque>
#include <map>

#include "base/error.h"
#include "cli/missing/api_names.h"
#include "cli/missing/other_files.h"
#include "cli/missing/provided_names.h"
#include "cli/missing/source_tree.h"

namespace foothill::cli {
namespace {

// "a, b, c and 7 more"
std::string some_of(const Names& names) {
  constexpr size_t kMostShown = 12;
  std::vector<std::string> shown(names.begin(), names.end());
  if (shown.size() > kMostShown + 1) {
    shown.resize(kMostShown);
    shown.push_back(text("{} more", names.size() - kMostShown));
  }
  return join(shown, " and ");
}

class Search {
 public:
  explicit Search(const std::vector<fs::path>& roots) : tree_(roots) {
    for (const ParsedSource& source : tree_.sources) {
      if (source.path.parent_path().filename() == "op_api") provided_.add_front_end(source.path);
      collect_definitions(scans_.emplace_back(source, tree_.macros));
    }
  }

  MissingReport run() {
    report_.files_read = tree_.sources.size();
    report_.gaps = tree_.failures;
    check_headers();
    check_names();
    check_other_files();
    for (const auto& [name, entry] : missing_) report_.missing.push_back(entry);
    return report_;
  }

 private:
  void collect_definitions(const NameScan& scan) {
    variables_.insert(scan.variables.begin(), scan.variables.end());
    capitalised_.insert(scan.capitalised.begin(), scan.capitalised.end());
    namespace_members_.insert(scan.namespace_members.begin(), scan.namespace_members.end());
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
    if (use == NameUse::kQualified) return namespace_members_.contains(name);
    if (use == NameUse::kInKernel) return capitalised_.contains(name);
    if (definitions_.contains(name)) return true;
    if (use == NameUse::kLookUp || (use == NameUse::kString && called_.contains(name)))
      return false;
    return variables_.contains(name);
  }

  void note(const std::string& name, const fs::path& file, int line) {
    MissingName& first = missing_.try_emplace(name, MissingName{name, file, line}).first->second;
    if (first.file == file) first.line = std::min(first.line, line);
  }

  void check_headers() {
    Names elsewhere;
    for (const auto& [name, source, line, is_quoted] : tree_.outer_headers) {
      if (provided_.has_header(name) || source->asks_for(name, line)) continue;
      if (is_api_header(name)) {
        note(name, source->path, line);
      } else if (is_quoted && !name.starts_with("aclrtlaunch_")) {
        elsewhere.insert(name);
      }
    }
    if (elsewhere.empty()) return;
    report_.remarks.push_back("Not read, because they were not found: " + some_of(elsewhere));
  }

  void check_names() {
    Names stand_ins;
    for (size_t i = 0; i < scans_.size(); ++i) {
      const fs::path& file = tree_.sources[i].path;
      for (const auto& [use, line] : scans_[i].uses) {
        const std::string& name = use.first;
        if (provided_.has(name)) continue;
        if (!is_own(name, use.second)) {
          note(name, file, line);
        } else if (use.second == NameUse::kCall && spelling_of(name) == Spelling::kLibrary) {
          stand_ins.insert(name);
        }
      }
      for (const auto& [line, reason] : scans_[i].doubts) {
        report_.gaps.push_back(text("{}:{}: {}", file.string(), line, reason));
      }
    }
    std::erase_if(stand_ins, [&](const std::string& name) { return missing_.contains(name); });
    if (stand_ins.empty()) return;
    report_.remarks.push_back("Not in Foothill, but defined by these sources: " +
                              some_of(stand_ins));
  }

  void check_other_files() {
    std::map<std::string, int> counts;
    for (const fs::path& file : tree_.other_files) {
      ++counts[file.has_extension() ? file.extension().string() : "without a suffix"];
      try {
        Names names = functions_mentioned_in(file);
        std::erase_if(names, [&](const std::string& name) {
          return provided_.has(name) || is_own(name, NameUse::kMention) || missing_.contains(name);
        });
        if (names.empty()) continue;
        report_.gaps.push_back(
            text("{} is not C or C++, but mentions {}", file.string(), some_of(names)));
      } catch (const Error& error) {
        report_.gaps.emplace_back(error.what());
      }
    }
    if (counts.empty()) return;
    Names kinds;
    for (const auto& [suffix, count] : counts) kinds.insert(text("{} ({})", suffix, count));
    report_.remarks.push_back("Not read as C or C++: the files " + some_of(kinds));
  }

  const SourceTree tree_;
  std::deque<NameScan> scans_;  // One for each source.
  ProvidedNames provided_;
  Names variables_;  // With macros, and wrappers.
  Names definitions_;
  Names namespace_members_;
  Names capitalised_;
  Names called_;
  std::map<std::string, MissingName> missing_;
  MissingReport report_;
};

}  // namespace

MissingReport find_missing(const std::vector<fs::path>& roots) { return Search(roots).run(); }

}  // namespace foothill::cli
