// The file that FOOTHILL_SUPPRESS names. docs/checking.md gives its form.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/export.h"
#include "base/report.h"

namespace foothill::check {

class FOOTHILL_API Suppressions {
 public:
  Suppressions() = default;
  // Fails, naming `path` and the line, on one that it cannot understand.
  Suppressions(std::string_view contents, const std::string& path);

  bool match(const Report& report) const;

 private:
  struct Rule {
    std::string check;  // Or "*".
    std::string pattern;
  };

  std::vector<Rule> rules_;
};

}  // namespace foothill::check
