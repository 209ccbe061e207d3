#include "opbase/custom_packages.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "ascendc/foothill/detail/module.h"
#include "base/error.h"
#include "opbase/load_priority.h"

namespace foothill {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> items;
  std::istringstream stream{std::string(list)};
  for (std::string item; std::getline(stream, item, separator);) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// The SDK's lib64.
fs::path library_folder() {
  static const char kInThisLibrary = 0;
  Dl_info library{};
  dladdr(&kInThisLibrary, &library);
  std::error_code ignored;
  return fs::canonical(library.dli_fname, ignored).parent_path();
}

// Those that config.ini names, and then the rest by name.
std::vector<fs::path> installed_packages() {
  const fs::path vendors = vendors_folder();
  std::vector<fs::path> packages;
  const LoadPriority priority(vendors);
  for (const std::string& name : priority.names()) packages.push_back(vendors / name);
  const auto named = std::ssize(packages);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(vendors, ignored)) {
    if (!entry.path().filename().string().starts_with('.')) packages.push_back(entry);
  }
  std::sort(packages.begin() + named, packages.end());
  return packages;
}

}  // namespace

fs::path vendors_folder() {
  const std::string_view chosen = variable("ASCEND_OPP_PATH");
  if (!chosen.empty()) return fs::path(chosen) / "vendors";
  return library_folder().parent_path() / "opp/vendors";
}

std::vector<fs::path> custom_operator_packages() {
  std::vector<fs::path> packages;
  const auto consider = [&](const fs::path& candidate) {
    std::error_code error;
    const fs::path root = fs::canonical(candidate, error);
    if (!error && fs::exists(root / kPackageLibrary, error) &&
        fs::exists(root / kPackageManifest, error) &&
        std::ranges::find(packages, root) == packages.end()) {
      packages.push_back(root);
    }
  };
  for (const std::string& entry : split(variable("ASCEND_CUSTOM_OPP_PATH"), ':')) consider(entry);
  for (const fs::path& package : installed_packages()) consider(package);
  return packages;
}

std::optional<Manifest> Manifest::read(const fs::path& package) {
  std::ifstream file(package / kPackageManifest);
  Manifest manifest;
  std::string word;
  if (!(file >> word >> manifest.abi_version) || word != "abi") return std::nullopt;
  for (std::string signature; file >> word && std::getline(file, signature);) {
    manifest.signatures[word] = trim(signature);
  }
  return manifest;
}

std::string Manifest::contents() const {
  std::string lines = text("abi {}\n", abi_version);
  for (const auto& [name, signature] : signatures) lines += text("{} {}\n", name, signature);
  return lines;
}

std::string stale_package_text(const fs::path& package) {
  return text("{} was built for another version of Foothill: rebuild it with foothill build-op",
              package.string());
}

void* load_package(const fs::path& package) {
  const std::optional<Manifest> manifest = Manifest::read(package);
  if (!manifest || manifest->abi_version != detail::kAbiVersion) {
    fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "{}", stale_package_text(package));
  }
  // The package needs this one, and the SDK may have moved since the package was built.
  dlopen((library_folder() / "libascendc.so").c_str(), RTLD_NOW);
  void* library = dlopen((package / kPackageLibrary).c_str(), RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr) fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "cannot load {}", dlerror());
  return library;
}

}  // namespace foothill
