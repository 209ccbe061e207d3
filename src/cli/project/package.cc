#include "cli/project/package.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>

#include "base/error.h"
#include "base/report.h"
#include "cli/project/object_cache.h"
#include "opbase/custom_packages.h"
#include "opbase/load_priority.h"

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

// Two projects may be installed at once. Where a folder cannot be locked, they go ahead.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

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
  const Draft draft(root.parent_path() / ("." + root.filename().string()));
  const fs::path fresh = draft.path() / "new";
  for (const auto& [name, contents] : files) write_file(fresh / name, contents);
  const auto rename = [&](unsigned how) {
    return renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, root.c_str(), how) == 0;
  };
  if (rename(RENAME_NOREPLACE) || rename(RENAME_EXCHANGE)) return;
  // The file system can do neither.
  if (fs::exists(root)) fs::rename(root, draft.path() / "old");
  fs::rename(fresh, root);
}

fs::path install_package(const std::string& vendor, const PackageFiles& files) {
  const fs::path vendors = sdk_root() / "opp/vendors";
  fs::create_directories(vendors);
  const FolderLock lock(vendors);
  // Written first, so that a package is not installed without its priority.
  const Draft priority(vendors / kPriorityFile);
  replace_file(priority.path(), LoadPriority(vendors).contents_with_first(vendor));
  write_package(vendors / vendor, files);
  priority.commit();
  if (std::error_code missing; !fs::equivalent(vendors, vendors_folder(), missing)) {
    print_report(
        {Severity::kWarning, "custom-package",
         text("ASCEND_OPP_PATH is not {}, so programs will not find what is installed there",
              vendors.parent_path().string())});
  }
  return vendors / vendor;
}

}  // namespace foothill::cli
