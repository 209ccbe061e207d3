#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace foothill::cli {

constexpr std::string_view kLauncherPrefix = "aclrtlaunch_";

// What C or C++ source mentions, outside comments and literals. Nothing is preprocessed.
struct SourceScan {
  struct Name {
    std::string text;
    int line;
  };

  std::vector<Name> includes;
  std::vector<std::string> probed_headers;  // With __has_include.
  bool probes_unknown_header = false;       // A macro gives the name.
  bool calls_launcher = false;              // ACLRT_LAUNCH_KERNEL, or a function that it names.

  bool has_kernel_words = false;   // A qualifier of Ascend C's, or a launch.
  bool has_direct_launch = false;  // ICPU_RUN_KF.
};

SourceScan scan_source(std::string_view source);

}  // namespace foothill::cli
