// What a search has found so far.
#pragma once

#include "cli/missing/missing.h"
#include "cli/missing/name_scan.h"

namespace foothill::cli {

// "a, b, c and 7 more"
std::string some_of(const Names& names);

struct Findings {
  // A name keeps the first file in which it is noted, and its first line there.
  void note(const std::string& name, const fs::path& file, int line);
  // Nothing is said if there are no names.
  void remark(std::string_view words, const Names& names);

  std::map<std::string, MissingName> missing;
  std::vector<std::string> gaps;
  std::vector<std::string> remarks;
};

}  // namespace foothill::cli
