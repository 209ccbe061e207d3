#include "cli/project/layout.h"

#include <algorithm>

#include "base/error.h"
#include "cli/project/names.h"
#include "cli/rewriter/tokens.h"
#include "cli/source_files.h"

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

bool is_operator_folder(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(folder / "op_host", ignored) ||
         fs::is_directory(folder / "op_kernel", ignored);
}

std::set<fs::path> operator_folders_in(const fs::path& library) {
  std::set<fs::path> folders;
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator(library, ignored)) {
    if (!folder.filename().string().starts_with('.') && is_operator_folder(folder)) {
      folders.insert(folder);
    }
  }
  return folders;
}

// Such as "OP_ADD Add" and "IMPL_OP_OPTILING Add".
std::set<std::string> registrations_in(const fs::path& file) {
  const std::string source = read_source(file);
  const std::vector<Token> tokens = tokenize(source);
  std::set<std::string> found;
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    if ((word == "OP_ADD" || word.starts_with("IMPL_OP")) && tokens[i + 1].text == "(") {
      found.insert(text("{} {}", word, tokens[i + 2].text));
    }
  }
  return found;
}

// The chip's archNN/ replaces a file whose operators it all adds again. It also replaces a file of
// the same name, unless all that this file registers would be lost.
void drop_replaced(std::vector<fs::path>& files) {
  std::set<fs::path> namesakes;
  std::set<std::string> for_chip;
  for (const fs::path& file : files) {
    const fs::path folder = file.parent_path();
    if (!is_architecture_folder(folder.filename())) continue;
    namesakes.insert(folder.parent_path() / file.filename());
    for_chip.merge(registrations_in(file));
  }
  if (namesakes.empty()) return;
  const auto is_repeated = [&](const std::string& entry) { return for_chip.contains(entry); };
  std::erase_if(files, [&](const fs::path& file) {
    if (is_architecture_folder(file.parent_path().filename())) return false;
    std::set<std::string> own = registrations_in(file);
    if (namesakes.contains(file)) return own.empty() || std::ranges::any_of(own, is_repeated);
    std::erase_if(own, [](const std::string& entry) { return !entry.starts_with("OP_ADD"); });
    return !own.empty() && std::ranges::all_of(own, is_repeated);
  });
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

Layout::Layout(const std::vector<std::string>& folders, const Chip* named) {
  for (const std::string& given : folders) {
    if (!fs::is_directory(given)) refuse("{} is not a folder", given);
    const fs::path folder = fs::canonical(given);
    if (root_.empty()) root_ = folder;
    const std::set<fs::path> inside =
        is_operator_folder(folder) ? std::set{folder} : operator_folders_in(folder);
    if (inside.empty()) {
      refuse("{} has no op_host/, so it is no operator project. foothill new-op starts one", given);
    }
    for (const fs::path& root : inside) add_folder(root, true);
  }
  // A library's own build lets each operator use the files of the others.
  for (const fs::path& root : operator_folders()) {
    const fs::path library = root.parent_path();
    if (folders_.size() > 1 || is_file(library / "CMakeLists.txt")) libraries_.insert(library);
  }
  for (const fs::path& library : libraries_) {
    if (!is_file(library / "CMakeLists.txt")) continue;
    for (const fs::path& root : operator_folders_in(library)) add_folder(root, false);
  }
  for (const std::string_view needed : {"op_host", "op_kernel"}) {
    if (std::ranges::none_of(folders_, [&](const Folder& folder) {
          return (folder.is_built || needed == "op_kernel") &&
                 fs::is_directory(folder.root / needed);
        })) {
      refuse(
          "{} has no {}/, so it is no operator project. Name the folder that has it too, or start "
          "a "
          "project with foothill new-op",
          folders[0], needed);
    }
  }
  chip_ = named != nullptr ? named : chip_from_configs();
  for (Folder& folder : folders_) read(folder);
}

void Layout::add_folder(const fs::path& root, bool is_built) {
  if (std::ranges::count(folders_, root, &Folder::root) == 0) folders_.push_back({root, is_built});
}

void Layout::read(Folder& folder) {
  const fs::path& root = folder.root;
  std::set<fs::path> with_headers = {root};
  std::vector<fs::path> host;
  std::vector<fs::path> front_end;
  std::vector<fs::path> kernels;
  for (const std::string_view part : {"op_host", "op_api", "op_graph", "op_kernel"}) {
    if (fs::is_directory(root / part)) with_headers.insert(root / part);
    for (const fs::path& file : files_under(root / part, false)) {
      const bool in_front_end = is_under(file, root, "op_api");
      if (is_header(file)) {
        const std::string parent = file.parent_path().filename();
        if (parent == "op_api" || is_architecture_folder(parent)) {
          with_headers.insert(file.parent_path());
        }
        if (in_front_end && folder.is_built) front_end_headers.push_back(file);
      }
      if (!is_cpp_file(file) && !(part == "op_kernel" && file.extension() == ".asc")) continue;
      if (part == "op_kernel" && !in_front_end) {
        kernels.push_back(file);
      } else if (folder.is_built && in_front_end) {
        front_end.push_back(file);
      } else if (folder.is_built &&
                 (part == "op_host" ||
                  std::ranges::any_of(words_in(file), [](const std::string& word) {
                    return word.starts_with("IMPL_OP");
                  }))) {
        host.push_back(file);
      }
    }
  }
  folder.include_folders.assign(with_headers.begin(), with_headers.end());
  std::erase_if(kernels, [&](const fs::path& file) {
    return std::ranges::any_of(kernel_sources, [&](const fs::path& earlier) {
      return are_alike(earlier.stem().string(), file.stem().string());
    });
  });
  kernel_sources.insert(kernel_sources.end(), kernels.begin(), kernels.end());
  drop_replaced(host);
  drop_replaced(front_end);
  host_sources.insert(host_sources.end(), host.begin(), host.end());
  front_end_sources.insert(front_end_sources.end(), front_end.begin(), front_end.end());
}

std::vector<fs::path> Layout::operator_folders() const {
  std::vector<fs::path> roots;
  for (const Folder& folder : folders_) {
    if (folder.is_built) roots.push_back(folder.root);
  }
  return roots;
}

const Layout::Folder& Layout::folder_of(const fs::path& file) const {
  const auto found = std::ranges::find_if(folders_, [&](const Folder& folder) {
    return file.string().starts_with((folder.root / "").string());
  });
  return found != folders_.end() ? *found : folders_[0];
}

std::vector<fs::path> Layout::include_folders_for(const fs::path& file) const {
  const Folder& own = folder_of(file);
  std::vector<fs::path> folders = own.include_folders;
  for (const char* part : {"op_host", "op_kernel", "op_api"}) {
    if (!is_under(file, own.root, part)) continue;
    std::stable_partition(folders.begin(), folders.end(),
                          [&](const fs::path& folder) { return is_under(folder, own.root, part); });
  }
  return folders;
}

std::vector<fs::path> Layout::last_include_folders_for(const fs::path& file) const {
  const Folder& own = folder_of(file);
  const char* part = is_under(file, own.root, "op_kernel") ? "op_kernel" : "op_host";
  std::vector<fs::path> folders(libraries_.begin(), libraries_.end());
  for (const Folder& other : folders_) {
    if (&other == &own) continue;
    // Backwards, so that the chip's archNN/ comes before the folder that holds it.
    std::copy_if(other.include_folders.rbegin(), other.include_folders.rend(),
                 std::back_inserter(folders),
                 [&](const fs::path& folder) { return is_under(folder, other.root, part); });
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
    if (is_for_others && folder_of(folder).is_built) skipped_.insert(next->path());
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
  std::vector<fs::path> files = files_under(folder, true);
  std::erase_if(files, [](const fs::path& file) { return !is_source_file(file); });
  return files;
}

// The chip decides which files are compiled, so this reads the text. It takes A2 if that is named,
// and else the first family that is.
const Chip* Layout::chip_from_configs() const {
  const Chip* usual = find_chip(profile_of(ChipFamily::kA2).usual_chip);
  const Chip* first = nullptr;
  std::vector<fs::path> files;
  for (const fs::path& root : operator_folders()) {
    std::ranges::move(files_under(root / "op_host", false), std::back_inserter(files));
  }
  for (const fs::path& file : files) {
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
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> folders;
  folders.reserve(skipped_.size());
  for (const fs::path& folder : skipped_) folders.push_back(shown(folder) + "/");
  if (folders.size() > kMostNamed) {
    folders.resize(kMostNamed);
    folders.back() = text("{} more", skipped_.size() + 1 - kMostNamed);
  }
  return text(". The chip is {}, so this build leaves out {}", chip_->name, join(folders, " and "));
}

}  // namespace foothill::cli
