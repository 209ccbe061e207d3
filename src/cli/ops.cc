#include "cli/ops.h"

#include <cstdio>
#include <map>
#include <utility>

#include "base/error.h"
#include "cli/missing/missing.h"
#include "cli/standard_streams.h"
#include "opbase/chip_data.h"
#include "ops/builtin.h"

namespace foothill::cli {
namespace {

template <class... Args>
void print(fmt::format_string<Args...> pattern, Args&&... args) {
  std::puts(text(pattern, std::forward<Args>(args)...).c_str());
}

// Breaks at spaces, and starts the later lines with `indent` of them.
void print_wrapped(std::string line, size_t indent) {
  constexpr size_t kWidth = 100;
  while (line.size() > kWidth) {
    const size_t space = line.rfind(' ', kWidth);
    if (space <= indent) break;
    print("{}", line.substr(0, space));
    line = std::string(indent, ' ') + line.substr(space + 1);
  }
  print("{}", line);
}

void print_summary(const OperatorSpec& spec) {
  DTypeSet dtypes;
  FormatSet formats;
  for (const Parameter& parameter : spec.parameters) {
    for (const aclDataType dtype : parameter.dtypes.members()) dtypes.insert(dtype);
    for (const aclFormat format : parameter.formats.members()) formats.insert(format);
  }
  std::map<std::string, std::vector<std::string>, std::greater<>> families_by_support;
  for (int i = 0; i < kChipFamilyCount; ++i) {
    families_by_support[spec.chips->descriptions[i]].push_back(name_of(static_cast<ChipFamily>(i)));
  }
  constexpr size_t kIndent = 11;
  print("{}: {}", spec.name, spec.summary);
  print_wrapped(text("  dtypes   {}", names_of(dtypes, ", ")), kIndent);
  print("  formats  {}", names_of(formats, ", "));
  const char* label = "chips";
  for (const auto& [support, families] : families_by_support) {
    print_wrapped(text("  {:<9}{}: {}", std::exchange(label, ""), join(families), support),
                  kIndent);
  }
}

void print_details(const OperatorSpec& spec) {
  constexpr size_t kIndent = 37;
  print("{}: {}\n\n#include \"{}\"\n\n{}GetWorkspaceSize takes", spec.name, spec.summary,
        spec.headers[0], spec.name);
  for (const Parameter& parameter : spec.parameters) {
    const std::string declaration = text("{} {}", parameter.c_type, parameter.name);
    if (parameter.dtypes.empty()) {
      const char* remark = parameter.must_be_null ? "must be null" : "may be null";
      parameter.optional ? print("  {:<34} {}", declaration, remark) : print("  {}", declaration);
      continue;
    }
    print_wrapped(text("  {:<34} {}{}", declaration, names_of(parameter.dtypes, ", "),
                       parameter.optional ? "; may be null" : ""),
                  kIndent);
    if (!parameter.formats.empty()) print("  {:<35}{}", "", names_of(parameter.formats, ", "));
  }
  print("\nChips");
  for (int i = 0; i < kChipFamilyCount; ++i) {
    const FamilyProfile& family = profile_of(static_cast<ChipFamily>(i));
    print_wrapped(text("  {:<6}{:<29}{}", family.name, family.product, spec.chips->descriptions[i]),
                  kIndent);
  }
  if (!spec.chips->sources.empty()) print("\nSources");
  for (const char* source : spec.chips->sources) print_wrapped(text("  {}", source), 4);
}

}  // namespace

void print_all_operators() {
  for (const OperatorSpec* spec : builtin_operators()) {
    if (spec != builtin_operators().front()) print("");
    print_summary(*spec);
  }
}

void print_operator(const std::string& name) {
  std::string wanted = lower_case(trim(name));
  std::erase(wanted, '_');
  if (!wanted.starts_with("aclnn")) wanted.insert(0, "aclnn");
  for (const OperatorSpec* spec : builtin_operators()) {
    const std::string known = lower_case(spec->name);
    if (wanted == known || wanted == known + "getworkspacesize") return print_details(*spec);
  }
  refuse("Foothill does not have the operator {}. `foothill ops` lists those that it has", name);
}

bool print_missing(const fs::path& path) {
  if (!fs::exists(path)) refuse("{} is no file or folder", path.string());
  const MissingReport report = find_missing({path});
  for (const MissingName& entry : report.missing) {
    print("{:<48} {}:{}", entry.name, entry.file.string(), entry.line);
  }
  flush_output();
  for (const std::string& remark : report.remarks) std::fprintf(stderr, "%s.\n", remark.c_str());
  for (const std::string& gap : report.gaps) {
    std::fprintf(stderr, "foothill: warning: %s\n", gap.c_str());
  }
  if (!report.missing.empty()) return false;
  if (!report.gaps.empty())
    refuse("cannot tell whether Foothill has all that {} uses", path.string());
  if (report.files_read == 0) refuse("{} holds no C, C++ or Ascend C files", path.string());
  print("Foothill has every acl name in the {} source file{} of {}.", report.files_read,
        report.files_read == 1 ? "" : "s", path.string());
  flush_output();
  std::fputs("Only names were compared. Whether arguments and types fit takes a build to tell.\n",
             stderr);
  return true;
}

}  // namespace foothill::cli
