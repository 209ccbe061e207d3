#include "cli/missing/findings.h"

#include <algorithm>

#include "base/text.h"

namespace foothill::cli {

std::string some_of(const Names& names) {
  constexpr size_t kMostShown = 12;
  std::vector<std::string> shown(names.begin(), names.end());
  if (shown.size() > kMostShown + 1) {
    shown.resize(kMostShown);
    shown.push_back(text("{} more", names.size() - kMostShown));
  }
  return join(shown, " and ");
}

void Findings::note(const std::string& name, const fs::path& file, int line) {
  MissingName& first = missing.try_emplace(name, MissingName{name, file, line}).first->second;
  if (first.file == file) first.line = std::min(first.line, line);
}

void Findings::remark(std::string_view words, const Names& names) {
  if (!names.empty()) remarks.push_back(text("{}: {}", words, some_of(names)));
}

}  // namespace foothill::cli
