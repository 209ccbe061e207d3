#include "check/suppressions.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "base/checks.h"
#include "base/error.h"

namespace foothill::check {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

std::string with_plain_spaces(std::string_view line) {
  std::string plain(line);
  for (size_t at = 0; (at = plain.find(kNoBreakSpace, at)) != std::string::npos;) {
    plain.replace(at, kNoBreakSpace.size(), " ");
  }
  return plain;
}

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
  if (contents.find('\0') != std::string_view::npos) {
    refuse("{} has zero bytes: save it as UTF-8", path);
  }
  if (contents.starts_with(kByteOrderMark)) contents.remove_prefix(kByteOrderMark.size());
  for (int number = 1; !contents.empty(); ++number) {
    const size_t end = std::min(contents.find_first_of("\r\n"), contents.size());
    const std::string whole =
        with_plain_spaces(contents.substr(0, std::min(end, contents.find('#'))));
    contents.remove_prefix(
        contents.substr(end).starts_with("\r\n") ? end + 2 : std::min(end + 1, contents.size()));
    const std::string_view line = trim(whole);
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
