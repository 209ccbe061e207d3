#include "cli/project/layout.h"

#include <algorithm>

#include "base/error.h"
#include "cli/source_files.h"
#include "cli/tokens.h"

namespace foothill::cli {
namespace {

bool is_header(const fs::path& file) {
  return file.extension() == ".h" || file.extension() == ".hpp";
}

bool is_architecture_folder(const std::string& name) {
  return name.starts_with("arch") && name.size() == std::size("arch22") - 1 &&
         name.find_first_not_of("0123456789", std::size("arch") - 1) == std::string::npos;
}

bool is_under(const fs::path& path, const fs::path& root, const char* folder) {
  const fs::path inside = path.lexically_relative(root);
  return std::find(inside.begin(), inside.end(), folder) != inside.end();
}

// A file in the chip's archNN/ replaces its namesake in the folder above.
void drop_replaced(std::vector<fs::path>& files) {
  std::set<fs::path> replaced;
  for (const fs::path& file : files) {
    const fs::path folder = file.parent_path();
    if (is_architecture_folder(folder.filename())) {
      replaced.insert(folder.parent_path() / file.filename());
    }
  }
  std::erase_if(files, [&](const fs::path& file) { return replaced.contains(file); });
}

}  // namespace

std::set<std::string> words_in(const fs::path& file) {
  const std::string source = read_source(file);
  std::set<std::string> words;
  for (const Token& token : tokenize(source)) {
    if (is_word(token.text)) words.emplace(token.text);
  }
  return words;
}

std::string shown(const fs::path& path) {
  const fs::path inside = path.lexically_relative(fs::current_path());
  return inside.empty() || *inside.begin() == ".." ? path : inside;
}

Layout::Layout(const fs::path& folder, const Chip* named) {
  if (!fs::is_directory(folder)) refuse("{} is not a folder", folder.string());
  root_ = fs::canonical(folder);
  for (const char* needed : {"op_host", "op_kernel"}) {
    if (!fs::is_directory(root_ / needed)) {
      refuse("{} has no {}/, so it is no operator project. foothill new-op starts one",
             folder.string(), needed);
    }
  }
  chip_ = named != nullptr ? named : chip_from_configs();

  std::set<fs::path> folders;
  for (const char* part : {"op_host", "op_api", "op_graph", "op_kernel"}) {
    folders.insert(root_ / part);
    for (const fs::path& file : files_under(root_ / part, false)) {
      const bool in_front_end = is_under(file, root_, "op_api");
      if (is_header(file)) {
        const std::string parent = file.parent_path().filename();
        if (parent == "op_api" || is_architecture_folder(parent)) {
          folders.insert(file.parent_path());
        }
        if (in_front_end) front_end_headers.push_back(file);
      }
      const bool is_kernel_part = part == std::string_view("op_kernel");
      if (!is_cpp_file(file) && !(is_kernel_part && file.extension() == ".asc")) continue;
      if (in_front_end) {
        front_end_sources.push_back(file);
      } else if (is_kernel_part) {
        kernel_sources.push_back(file);
      } else if (part == std::string_view("op_host") ||
                 std::ranges::any_of(words_in(file), [](const std::string& word) {
                   return word.starts_with("IMPL_OP");
                 })) {
        host_sources.push_back(file);
      }
    }
  }
  drop_replaced(host_sources);
  drop_replaced(front_end_sources);
  include_folders_ = {root_};
  std::ranges::copy_if(folders, std::back_inserter(include_folders_),
                       [](const fs::path& path) { return fs::is_directory(path); });
}

std::vector<fs::path> Layout::include_folders_for(const fs::path& file) const {
  std::vector<fs::path> folders = include_folders_;
  for (const char* part : {"op_host", "op_kernel", "op_api"}) {
    if (!is_under(file, root_, part)) continue;
    std::stable_partition(folders.begin(), folders.end(),
                          [&](const fs::path& folder) { return is_under(folder, root_, part); });
  }
  return folders;
}

std::vector<fs::path> Layout::files_under(const fs::path& folder, bool enter_tests) const {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  std::set<fs::path> entered = {fs::canonical(folder)};
  // A test behind a link must run. In the other parts, a link leads to what is only included.
  const auto may_enter = [&](const fs::directory_entry& inner) {
    return enter_tests ? entered.insert(fs::canonical(inner)).second : !inner.is_symlink();
  };
  for (fs::recursive_directory_iterator
           next(folder, fs::directory_options::follow_directory_symlink),
       end;
       next != end; ++next) {
    const std::string name = next->path().filename();
    const bool is_for_others = chip_ != nullptr && is_architecture_folder(name) &&
                               name != text("arch{}", profile_of(chip_->family).architecture / 100);
    if (is_for_others) skipped_.insert(next->path());
    if (is_for_others || name.starts_with('.') || name == "build" || name == "build_out" ||
        (name == "tests" && !enter_tests) || (next->is_directory() && !may_enter(*next))) {
      next.disable_recursion_pending();
    } else if (next->is_regular_file()) {
      files.push_back(*next);
    }
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> Layout::sources_under(const fs::path& folder) const {
  std::vector<fs::path> files = files_under(root_ / folder, true);
  std::erase_if(files, [](const fs::path& file) { return !is_source_file(file); });
  return files;
}

// The chip decides which files are compiled, so this reads the text. It takes A2 if that is named,
// and else the first family that is.
const Chip* Layout::chip_from_configs() const {
  const Chip* usual = find_chip(profile_of(ChipFamily::kA2).usual_chip);
  const Chip* first = nullptr;
  for (const fs::path& file : files_under(root_ / "op_host", false)) {
    if (!is_cpp_file(file) && !is_header(file)) continue;
    if (!words_in(file).contains("AddConfig")) continue;
    const std::string source = read_source(file);
    for (const Token& token : tokenize(source)) {
      if (token.text.size() < 2 || !token.text.starts_with('"')) continue;
      const Chip* chip = find_chip(token.text.substr(1, token.text.size() - 2));
      if (chip != nullptr && chip->family == usual->family) return chip;
      if (first == nullptr) first = chip;
    }
  }
  return first != nullptr ? first : usual;
}

std::string Layout::skipped_text() const {
  if (skipped_.empty()) return "";
  std::vector<std::string> folders;
  folders.reserve(skipped_.size());
  for (const fs::path& folder : skipped_) folders.push_back(shown(folder) + "/");
  return text(". The chip is {}, so this build leaves out {}", chip_->name, join(folders, " and "));
}

}  // namespace foothill::cli
