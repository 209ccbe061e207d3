#include "cli/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>
#include <utility>

#include "base/error.h"

namespace foothill::cli {
namespace {

constexpr std::string_view kDraftMark = "-draft-";

}  // namespace

fs::path sdk_root() {
  fs::path root = fs::canonical("/proc/self/exe").parent_path().parent_path();
  if (!fs::exists(root / "include/acl/acl.h")) {
    refuse("{} is no SDK: use the command in build/sdk/bin, or run cmake --install", root.string());
  }
  return root;
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  for (std::array<char, 16384> piece{}; file;) {
    file.read(piece.data(), piece.size());
    contents.append(piece.data(), file.gcount());
  }
  if (!file.eof()) refuse("cannot read {}: {}", path.string(), std::strerror(errno));
  return contents;
}

void replace_file(const fs::path& path, const std::string& contents) {
  const Draft draft(path);
  std::ofstream file(draft.path(), std::ios::binary);
  if (file << contents) file.close();
  if (!file) refuse("cannot write {}: {}", path.string(), std::strerror(errno));
  draft.commit();
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::vector<fs::path> folders_in_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return {};
  std::vector<fs::path> folders;
  std::istringstream entries(std::string(value) + ':');
  for (std::string entry; std::getline(entries, entry, ':');) {
    folders.emplace_back(entry.empty() ? "." : entry);
  }
  return folders;
}

Draft::Draft(fs::path target) : target_(std::move(target)) {
  std::random_device random;
  path_ = text("{}{}{:08x}{:08x}", target_.string(), kDraftMark, random(), random());
}

Draft::~Draft() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Draft::commit() const {
  if (std::rename(path_.c_str(), target_.c_str()) != 0) {
    refuse("cannot write {}: {}", target_.string(), std::strerror(errno));
  }
}

void remove_abandoned_drafts(const fs::path& folder, const std::string& prefix) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && name.find(kDraftMark, prefix.size()) != std::string::npos) {
      fs::remove(entry, ignored);
    }
  }
}

}  // namespace foothill::cli
