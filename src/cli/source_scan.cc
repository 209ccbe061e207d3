#include "cli/source_scan.h"

#include "cli/tokens.h"

namespace foothill::cli {

SourceScan scan_source(std::string_view source) {
  const std::vector<Token> tokens = tokenize(source);
  const auto at = [&](size_t i) { return i < tokens.size() ? tokens[i].text : ""; };

  SourceScan scan;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    const std::string_view before = at(i - 1);
    const bool opens_launch = source.substr(word.data() - source.data()).starts_with("<<<");
    if (word == "ICPU_RUN_KF") scan.has_direct_launch = true;
    if (word == "ICPU_RUN_KF" || word == "__global__" || word == "__aicore__" ||
        (opens_launch && before != "operator"))
      scan.has_kernel_words = true;
    if (before == "include" && at(i - 2) == "#" && word.size() > 2) {
      scan.includes.push_back({std::string(word.substr(1, word.size() - 2)), tokens[i].line});
    } else if (before == "(" && at(i - 2).starts_with("__has_include")) {
      const std::string_view rest = source.substr(word.data() + 1 - source.data());
      scan.probed_headers.emplace_back(rest.substr(0, rest.find_first_of(">\"\n")));
    } else if (word == "ACLRT_LAUNCH_KERNEL" || word.starts_with(kLauncherPrefix)) {
      scan.calls_launcher = true;
    }
  }
  return scan;
}

}  // namespace foothill::cli
