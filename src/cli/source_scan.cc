#include "cli/source_scan.h"

#include "base/text.h"
#include "cli/tokens.h"

namespace foothill::cli {

SourceScan scan_source(std::string_view source) {
  const std::vector<Token> tokens = tokenize(source);
  const auto at = [&](size_t i) { return i < tokens.size() ? tokens[i].text : ""; };
  const auto after_parentheses = [&](size_t i) {
    for (int depth = 0; i < tokens.size(); ++i) {
      if (at(i) == "(") ++depth;
      if (at(i) == ")" && --depth == 0) break;
    }
    return at(i + 1);
  };

  SourceScan scan;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const auto [word, line] = tokens[i];
    const std::string_view before = at(i - 1);
    const bool opens_launch = source.substr(word.data() - source.data()).starts_with("<<<");
    if (word == "ICPU_RUN_KF") scan.has_direct_launch = true;
    if (word == "ICPU_RUN_KF" || word == "__global__" || word == "__aicore__" ||
        (opens_launch && before != "operator"))
      scan.has_kernel_words = true;
    if (before == "include" && at(i - 2) == "#" && word.size() > 2) {
      scan.includes.push_back({std::string(word.substr(1, word.size() - 2)), line});
    } else if (lower_case(word.substr(0, 3)) == "acl") {
      const bool is_called = at(i + 1) == "(";
      const bool is_defined =
          before == "define" || before == "class" || before == "ifdef" || before == "ifndef" ||
          (is_called ? after_parentheses(i + 1) == "{" || after_parentheses(i + 1) == "const"
                     : at(i + 1) == "{" || (at(i + 1) == "=" && at(i + 2) != "="));
      scan.acl_names.push_back({std::string(word), line, is_called, is_defined});
    }
  }
  return scan;
}

}  // namespace foothill::cli
