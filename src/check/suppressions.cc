#include "check/suppressions.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "base/checks.h"
#include "base/error.h"
#include "base/text_file.h"

namespace foothill::check {
namespace {

std::string_view unquoted(std::string_view word) {
  const bool is_quoted =
      word.size() >= 2 && (word[0] == '"' || word[0] == '\'') && word.back() == word[0];
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

bool matches(const std::string& pattern, const std::string& name) {
  return !name.empty() && fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

// A file matches by the whole of its path, or by its last parts.
bool matches_frame(const std::string& pattern, const Frame& frame) {
  if (matches(pattern, frame.source.function) || matches(pattern, frame.object)) return true;
  if (frame.source.file.empty()) return false;
  const std::string file =
      "/" + std::filesystem::path(frame.source.file).lexically_normal().string();
  return matches("*/" + pattern, file) ||
         matches("*/" + pattern, text("{}:{}", file, frame.source.line));
}

bool matches_stack(const std::string& pattern, const Stack& stack) {
  return matches(pattern, stack.call) || std::ranges::any_of(stack.frames, [&](const Frame& frame) {
           return matches_frame(pattern, frame);
         });
}

}  // namespace

Suppressions::Suppressions(std::string_view contents, const std::string& path) {
  int number = 0;
  for (const std::string_view whole : plain_lines(contents, path)) {
    ++number;
    const std::string_view line = trim(whole.substr(0, whole.find('#')));
    if (line.empty()) continue;

    const size_t colon = line.find(':');
    Rule rule{
        lower_case(trim(line.substr(0, colon))),
        std::string(colon != std::string_view::npos ? unquoted(trim(line.substr(colon + 1))) : "")};
    if (rule.pattern.empty()) {
      refuse("{}:{}: the line is \"{}\", but must be CHECK: PATTERN, such as leak: make_cache",
             path, number, line);
    }
    if (rule.check != "*" && std::ranges::count(kCheckNames, rule.check) == 0) {
      refuse("{}:{}: the check is \"{}\", but must be * or one of these: {}", path, number,
             rule.check, join({std::begin(kCheckNames), std::end(kCheckNames)}));
    }
    if (rule.pattern.starts_with("./")) rule.pattern.erase(0, 2);
    rules_.push_back(std::move(rule));
  }
}

bool Suppressions::match(const Report& report) const {
  if (std::ranges::count(kCheckNames, report.kind) == 0) return false;
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    if (rule.check != "*" && rule.check != report.kind) return false;
    return rule.pattern == "*" || std::ranges::any_of(report.stacks, [&](const Stack& stack) {
             return matches_stack(rule.pattern, stack);
           });
  });
}

}  // namespace foothill::check
