#include "cli/compiler_folders.h"

#include <sstream>

#include "cli/compiler.h"

namespace foothill::cli {
namespace {

std::vector<fs::path> header_folders_in(const std::string& answer) {
  constexpr std::string_view kAbsent = "ignoring nonexistent directory \"";
  std::vector<fs::path> folders;
  bool is_in_list = false;
  std::istringstream lines(answer);
  for (std::string line; std::getline(lines, line);) {
    if (line == "End of search list.") return folders;
    if (line.ends_with("search starts here:")) is_in_list = true;
    if (is_in_list && line.starts_with(' ')) folders.emplace_back(line.substr(1));
    if (line.starts_with(kAbsent)) {
      folders.emplace_back(line.substr(kAbsent.size(), line.size() - kAbsent.size() - 1));
    }
  }
  return {};
}

std::vector<fs::path> library_folders_in(const std::string& answer) {
  constexpr std::string_view kLabel = "\nlibraries: =";
  const size_t label = answer.find(kLabel);
  if (label == std::string::npos) return {};
  const size_t first = label + kLabel.size();
  std::istringstream entries(answer.substr(first, answer.find('\n', first) - first));
  std::vector<fs::path> folders;
  for (std::string entry; std::getline(entries, entry, ':');) folders.emplace_back(entry);
  return folders;
}

// The compiler does not list those of -Ldir, -L dir, -Wl,-Ldir and -Wl,-L,dir.
void add_library_flags(const Command& command, std::vector<fs::path>& folders) {
  std::string last;
  for (const std::string& word : command) {
    std::istringstream parts(word);
    for (std::string part; std::getline(parts, part, word.starts_with("-Wl,") ? ',' : '\0');
         last = part) {
      if (last == "-L") folders.emplace_back(part);
      if (part.starts_with("-L") && part != "-L") folders.emplace_back(part.substr(2));
    }
  }
}

}  // namespace

std::optional<CompilerFolders> compiler_folders(const Command& command) {
  CompilerFolders folders = {
      header_folders_in(ask_compiler(command, {"-E", "-v", "-w", "-x", "c++", "/dev/null"})),
      library_folders_in(ask_compiler(command, {"-print-search-dirs"}))};
  if (folders.headers.empty()) return std::nullopt;
  add_library_flags(command, folders.libraries);
  return folders;
}

}  // namespace foothill::cli
