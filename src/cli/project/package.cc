#include "cli/project/package.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <sstream>

#include "base/error.h"
#include "base/report.h"
#include "cli/project/object_cache.h"
#include "opbase/custom_packages.h"

namespace foothill::cli {
namespace {

bool has_exactly(const fs::path& root, const PackageFiles& files) {
  if (!fs::is_directory(root)) return false;
  size_t found = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (entry.is_directory()) continue;
    const auto file = files.find(entry.path().lexically_relative(root));
    if (file == files.end() || read_file(entry) != file->second) return false;
    ++found;
  }
  return found == files.size();
}

void put_first(const fs::path& vendors, const std::string& vendor) {
  std::string priority = "load_priority=" + vendor;
  for (const std::string& other : load_priority(vendors)) {
    if (other != vendor) priority += "," + other;
  }
  const fs::path file = vendors / "config.ini";
  std::string contents = priority + '\n';
  std::istringstream old(fs::exists(file) ? read_file(file) : "");
  for (std::string line; std::getline(old, line);) {
    if (!trim(line).starts_with("load_priority")) contents += line + '\n';
  }
  write_file(file, contents);
}

}  // namespace

void require_replaceable(const fs::path& root) {
  if (fs::exists(root) && !fs::exists(root / kPackageManifest) &&
      !(fs::is_directory(root) && fs::is_empty(root))) {
    refuse(
        "{} is not a package from foothill build-op, so it is left alone. Move it, or choose "
        "another --vendor",
        root.string());
  }
}

void write_package(const fs::path& root, const PackageFiles& files) {
  require_replaceable(root);
  if (has_exactly(root, files)) return;
  // Folders whose names start with a dot are not taken for packages.
  struct Draft {
    fs::path folder;
    ~Draft() {
      std::error_code ignored;
      fs::remove_all(folder, ignored);
    }
  };
  const Draft draft{root.parent_path() / text(".{}.{}", root.filename().string(), getpid())};
  const fs::path fresh = draft.folder / "new";
  for (const auto& [name, contents] : files) write_file(fresh / name, contents);
  if (renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, root.c_str(), RENAME_EXCHANGE) == 0) return;
  // There is nothing to exchange with, or the file system cannot do that.
  if (fs::exists(root)) fs::rename(root, draft.folder / "old");
  fs::rename(fresh, root);
}

fs::path install_package(const std::string& vendor, const PackageFiles& files) {
  const fs::path vendors = sdk_root() / "opp/vendors";
  write_package(vendors / vendor, files);
  put_first(vendors, vendor);
  if (std::error_code missing; !fs::equivalent(vendors, vendors_folder(), missing)) {
    print_report(
        {Severity::kWarning, "custom-package",
         text("ASCEND_OPP_PATH is not {}, so programs will not find what is installed there",
              vendors.parent_path().string())});
  }
  return vendors / vendor;
}

}  // namespace foothill::cli
