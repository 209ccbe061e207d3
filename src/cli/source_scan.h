#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace foothill::cli {

// What C or C++ source mentions, outside comments and literals. Nothing is preprocessed.
struct SourceScan {
  struct Name {
    std::string text;
    int line;
    bool is_called = false;
    bool is_defined =
        false;  // It looks like the definition of a macro, type, variable or function.
  };

  std::vector<Name> includes;
  std::vector<Name> acl_names;  // Identifiers that start with "acl" in any letter case.
};

SourceScan scan_source(std::string_view source);

}  // namespace foothill::cli
