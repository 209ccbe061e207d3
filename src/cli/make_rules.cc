#include "cli/make_rules.h"

#include <algorithm>
#include <utility>

namespace foothill::cli {
namespace {

// Only spaces part the names: clang leaves a tab as it is, and no compiler escapes a newline.
std::vector<fs::path> unescaped_names(std::string_view list) {
  std::vector<fs::path> files;
  std::string name;
  while (!list.empty()) {
    const size_t slashes = std::min(list.find_first_not_of('\\'), list.size() - 1);
    const char next = list[slashes];
    list.remove_prefix(slashes + 1);
    if (next == ' ' || next == '\t') {
      name.append(slashes / 2, '\\');
      if (next == '\t' || slashes % 2 == 1) {
        name += next;
      } else if (!name.empty()) {
        files.emplace_back(std::exchange(name, {}));
      }
    } else if (next != '\n' || slashes != 1 || !name.empty()) {
      name.append(next == '#' && slashes > 0 ? slashes - 1 : slashes, '\\');
      name += next;
      if (next == '$' && list.starts_with('$')) list.remove_prefix(1);
    }
  }
  if (!name.empty()) files.emplace_back(name);
  return files;
}

}  // namespace

std::vector<fs::path> prerequisites_of(std::string_view rule) {
  if (rule.ends_with('\n')) rule.remove_suffix(1);
  return unescaped_names(rule.substr(rule.find(':') + 1));
}

// Each file also has a rule of its own, "name:" after an empty line. lld escapes the names, and
// GNU's linkers do not.
std::vector<fs::path> linked_files_of(const std::string& rule) {
  std::vector<fs::path> files;
  for (size_t gap = rule.find("\n\n"); gap != std::string::npos;) {
    const size_t end = rule.find(":\n", gap);
    const std::string name = rule.substr(gap + 2, end - gap - 2);
    files.emplace_back(name);
    std::ranges::move(unescaped_names(name), std::back_inserter(files));
    gap = rule.find("\n\n", end);
  }
  std::erase_if(files, [](const fs::path& file) { return !is_file(file); });
  return files;
}

std::string escaped_for_make(const fs::path& file) {
  std::string escaped;
  for (const char letter : file.string()) {
    if (letter == ' ' || letter == '\t') {
      escaped.append(escaped.size() - (escaped.find_last_not_of('\\') + 1) + 1, '\\');
    }
    if (letter == '#') escaped += '\\';
    if (letter == '$') escaped += '$';
    escaped += letter;
  }
  return escaped;
}

}  // namespace foothill::cli
