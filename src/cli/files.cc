#include "cli/files.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/error.h"

namespace foothill::cli {

fs::path sdk_root() {
  fs::path root = fs::canonical("/proc/self/exe").parent_path().parent_path();
  if (!fs::exists(root / "include/acl/acl.h")) {
    refuse("{} is no SDK: use the command in build/sdk/bin, or run cmake --install", root.string());
  }
  return root;
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) refuse("cannot read {}: {}", path.string(), std::strerror(errno));
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

void replace_file(const fs::path& path, const std::string& contents) {
  const fs::path draft = path.string() + ".new";
  if (!(std::ofstream(draft, std::ios::binary) << contents << std::flush)) {
    refuse("cannot write {}: {}", draft.string(), std::strerror(errno));
  }
  fs::rename(draft, path);
}

}  // namespace foothill::cli
