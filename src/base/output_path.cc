#include "base/output_path.h"

#include <unistd.h>

#include <filesystem>
#include <utility>

namespace foothill {

OutputPath output_path(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int kMostLinks = 40;
  std::error_code error;
  const fs::path named = fs::absolute(path, error);
  fs::path file = named;
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::canonical(file.parent_path(), error);
    if (error) return {file};
    if (folder.string().starts_with("/proc/")) break;
    file = folder / file.filename();
    const fs::file_status status = fs::symlink_status(file, error);
    if (fs::is_other(status)) break;
    if (!fs::is_symlink(status)) return {file};
    file = folder / fs::read_symlink(file, error);
  }
  return {.file = named, .is_stream = true};
}

OutputPattern::OutputPattern(std::string given) : given_(std::move(given)) {
  std::error_code ignored;
  folder_ = std::filesystem::current_path(ignored);
}

bool OutputPattern::names_process() const { return given_.find("%p") != std::string::npos; }

std::string OutputPattern::name_for_this_process() const {
  std::string name = given_;
  for (size_t at = 0; (at = name.find("%p", at)) != std::string::npos;) {
    name.replace(at, 2, std::to_string(getpid()));
  }
  return name;
}

OutputPath OutputPattern::for_this_process() const {
  return output_path(std::filesystem::path(folder_) / name_for_this_process());
}

std::string tagged_name(const std::string& path, const std::string& tag) {
  std::filesystem::path name = path;
  return name.replace_extension("." + tag + name.extension().string());
}

}  // namespace foothill
