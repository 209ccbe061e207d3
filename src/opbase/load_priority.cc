#include "opbase/load_priority.h"

#include <algorithm>

#include "base/report.h"
#include "base/text.h"
#include "base/text_file.h"

namespace foothill {
namespace {

// What a Chinese keyboard types for a comma.
constexpr std::string_view kFullWidthComma = "\xEF\xBC\x8C";

// A semicolon starts a comment after a space, and elsewhere parts two names.
size_t start_of_comment(std::string_view line) {
  return std::min({line.find('#'), line.find(" ;"), line.find("\t;"), line.size()});
}

std::string_view without_quotes(std::string_view name) {
  name = trim(name);
  // The marks may be round the whole list.
  if (name.starts_with('"') || name.starts_with('\'')) name.remove_prefix(1);
  if (name.ends_with('"') || name.ends_with('\'')) name.remove_suffix(1);
  return trim(name);
}

}  // namespace

LoadPriority::LoadPriority(const std::filesystem::path& vendors) {
  const std::string path = vendors / kPriorityFile;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return;
  const std::string bytes = read_text_file("the list of packages", path.c_str());
  bool is_found = false;
  int number = 0;
  for (const std::string& whole : plain_lines(bytes, path)) {
    ++number;
    const std::string_view line = trim(whole);
    const size_t equals = std::min(line.find_first_of("=:"), line.size());
    if (!is_found && equals < line.size() &&
        lower_case(trim(line.substr(0, equals))) == "load_priority") {
      is_found = true;
      read_names(line.substr(equals + 1), vendors);
      continue;
    }
    other_lines_ += whole + '\n';
    if (line.find_first_of("#;[") != 0 && !line.empty()) {
      print_report({Severity::kWarning, "custom-package",
                    text("{}:{}: \"{}\" has no effect: Foothill reads only the first line like "
                         "load_priority=one,other",
                         path, number, line)});
    }
  }
}

void LoadPriority::read_names(std::string_view list, const std::filesystem::path& vendors) {
  while (!list.empty()) {
    size_t end = std::min(list.find(','), list.size());
    std::string_view name = trim(list.substr(0, end));
    // An installed package's name is taken as it stands, whatever marks it holds.
    if (std::error_code ignored; !std::filesystem::is_directory(vendors / name, ignored)) {
      const size_t comment = start_of_comment(list);
      end = std::min({end, comment, list.find(';'), list.find(kFullWidthComma)});
      name = without_quotes(list.substr(0, end));
      if (end == comment) {
        comment_ = trim(list.substr(comment));
        list = {};
      }
    }
    if (!name.empty()) names_.emplace_back(name);
    list.remove_prefix(std::min(end, list.size()));
    list.remove_prefix(list.starts_with(kFullWidthComma) ? kFullWidthComma.size()
                                                         : std::min<size_t>(1, list.size()));
  }
}

std::string LoadPriority::contents_with_first(const std::string& name) const {
  std::string contents = "load_priority=" + name;
  for (const std::string& other : names_) {
    if (other != name) contents += "," + other;
  }
  return contents + '\n' + (comment_.empty() ? "" : comment_ + '\n') + other_lines_;
}

}  // namespace foothill
