#include "cli/source_scan.h"

#include "cli/rewriter/tokens.h"

namespace foothill::cli {
namespace {

// Libraries wrap __has_include in macros such as FMT_HAS_INCLUDE.
bool is_probe(std::string_view word) {
  return word.starts_with("__has_include") || word.ends_with("HAS_INCLUDE");
}

}  // namespace

SourceScan scan_source(std::string_view source) {
  const std::vector<Token> tokens = tokenize(source);
  const auto at = [&](size_t i) { return i < tokens.size() ? tokens[i].text : ""; };

  SourceScan scan;
  bool defines_a_probe = false;  // The line does.
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    const std::string_view before = at(i - 1);
    if (tokens[i].starts_line) defines_a_probe = at(i + 1) == "define" && is_probe(at(i + 2));
    const bool opens_launch = source.substr(word.data() - source.data()).starts_with("<<<");
    if (word == "ICPU_RUN_KF") scan.has_direct_launch = true;
    if (word == "ICPU_RUN_KF" || word == "__global__" || word == "__aicore__" ||
        (opens_launch && before != "operator"))
      scan.has_kernel_words = true;
    if (before == "include" && at(i - 2) == "#" && word.size() > 2) {
      scan.includes.push_back({std::string(word.substr(1, word.size() - 2)), tokens[i].line});
    } else if (before == "(" && is_probe(at(i - 2))) {
      if (word[0] == '<' || word[0] == '"') {
        const std::string_view rest = source.substr(word.data() + 1 - source.data());
        scan.probed_headers.emplace_back(rest.substr(0, rest.find_first_of(">\"\n")));
      } else if (!defines_a_probe) {
        scan.probes_unknown_header |= at(i - 2).starts_with("__has_include");
      }
    } else if (word == "ACLRT_LAUNCH_KERNEL" || word.starts_with(kLauncherPrefix)) {
      scan.calls_launcher = true;
    }
  }
  return scan;
}

}  // namespace foothill::cli
