#include "cli/missing/unit_check.h"

#include <algorithm>

#include "base/text.h"
#include "cli/missing/api_names.h"
#include "cli/missing/name_lookup.h"
#include "cli/missing/system_headers.h"
#include "cli/source_files.h"

namespace foothill::cli {
namespace {

class UnitCheck {
 public:
  UnitCheck(const SourceTree& tree, const std::deque<NameScan>& scans,
            const ProvidedNames& provided, Findings& findings)
      : tree_(tree), scans_(scans), provided_(provided), findings_(findings), lookup_(provided) {
    for (size_t i = 0; i < scans.size(); ++i) {
      const ParsedSource& source = tree.sources[i];
      lookup_.add_source(source, scans[i]);
      all_sources_.insert(&source);
      if (scans[i].has_kernel_code) kernel_sources_.insert(&source);
    }
  }

  void run() {
    check_headers();
    if (!kernel_sources_.empty()) lookup_.add_system_headers(system_.preprocessed(system_headers_));
    for (size_t i = 0; i < scans_.size(); ++i) {
      if (!scans_[i].references.empty()) check_references(tree_.sources[i], scans_[i]);
    }
    findings_.remark("Not in Foothill, and taken for macros that the build defines", constants_);
    if (system_.are_known()) return;
    findings_.remarks.emplace_back(
        "There is no compiler to ask, so headers in <>, and the names in kernels that could be the "
        "C library's, were not checked");
  }

 private:
  void check_headers() {
    Names elsewhere;
    for (const auto& [name, source, line, is_quoted] : tree_.outer_headers) {
      const bool is_in_folder = is_in_api_folder(name, kernel_sources_.contains(source));
      if (!is_in_folder && system_.has(name)) system_headers_.push_back(name);
      if (provided_.has_header(name, is_in_folder) || source->asks_for(name, line)) continue;
      if (is_in_folder || has_api_name(name)) {
        findings_.note(name, source->path, line);
      } else if (!name.starts_with("aclrtlaunch_") && !system_.has(name) &&
                 (is_quoted || system_.are_known())) {
        elsewhere.insert(name);
        unread_headers_.emplace(source, name);
      }
    }
    findings_.remark("Not read, because they were not found", elsewhere);
  }

  void check_references(const ParsedSource& source, const NameScan& scan) {
    const SourceSet unit = tree_.compiled_with(source);
    // A header that no program includes may count on any other to come first.
    const bool is_compiled = std::ranges::any_of(
        unit, [](const ParsedSource* other) { return is_source_file(other->path); });
    Names unread;
    for (const auto& [includer, header] : unread_headers_) {
      if (unit.contains(includer)) unread.insert(header);
    }
    Names doubtful;
    for (const auto& [reference, line] : scan.references) {
      const std::optional<std::string> name = lookup_.unknown_part(reference, unit);
      if (!name || (!is_compiled && !lookup_.unknown_part(reference, all_sources_))) continue;
      const bool is_plain = name->find(':') == std::string::npos;
      if (is_plain && !system_.are_known() && (name->at(0) > 'Z' || is_in_capitals(*name)))
        continue;
      if (is_plain && reference.kind == Reference::Kind::kConstant) {
        constants_.insert(*name);
      } else if (!is_plain || unread.empty()) {
        findings_.note(*name, source.path, line);
      } else if (reference.kind == Reference::Kind::kInKernel) {
        // The host's code has much from other libraries, but a kernel seldom has.
        doubtful.insert(*name);
      }
    }
    if (doubtful.empty()) return;
    findings_.gaps.push_back(text("{} uses {}, which Foothill lacks, and which may be from {}",
                                  source.path.string(), some_of(doubtful), some_of(unread)));
  }

  const SourceTree& tree_;
  const std::deque<NameScan>& scans_;
  const ProvidedNames& provided_;
  Findings& findings_;
  const SystemHeaders system_;
  NameLookup lookup_;
  SourceSet all_sources_;
  SourceSet kernel_sources_;
  std::vector<std::string> system_headers_ = provided_.standard_headers;
  std::multimap<const ParsedSource*, std::string> unread_headers_;  // By what includes them.
  Names constants_;
};

}  // namespace

void check_units(const SourceTree& tree, const std::deque<NameScan>& scans,
                 const ProvidedNames& provided, Findings& findings) {
  UnitCheck(tree, scans, provided, findings).run();
}

}  // namespace foothill::cli
