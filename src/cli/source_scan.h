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
  std::vector<Name> acl_names;     // Identifiers that start with "acl" in any letter case.
  bool has_kernel_words = false;   // A qualifier of Ascend C's, or a launch.
  bool has_direct_launch = false;  // ICPU_RUN_KF.
};

SourceScan scan_source(std::string_view source);

}  // namespace foothill::cli
