// Packages of custom operators, as `foothill build-op` writes them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/export.h"

namespace foothill {

// Relative to a package's root.
constexpr const char* kPackageLibrary = "op_api/lib/libcust_opapi.so";
constexpr const char* kPackageHeaders = "op_api/include";
constexpr const char* kPackageManifest = "foothill.manifest";

// Package roots, the winner first: the entries of ASCEND_CUSTOM_OPP_PATH, then the installed ones.
// Each has the library and a manifest. Packages built for a device are left out.
FOOTHILL_API std::vector<std::filesystem::path> custom_operator_packages();

// vendors/ under ASCEND_OPP_PATH, or else under the SDK's opp/.
FOOTHILL_API std::filesystem::path vendors_folder();

// What can be known of a package without loading it.
struct FOOTHILL_API Manifest {
  int abi_version = 0;
  // For "aclnnCast", the parameter types of its first phase: "aclTensor*, aclDataType, ...".
  std::map<std::string, std::string> signatures;

  static std::optional<Manifest> read(const std::filesystem::path& package);
  std::string contents() const;
};

// The message for a package of another ABI version.
FOOTHILL_API std::string stale_package_text(const std::filesystem::path& package);

// Loads the package's library for good.
FOOTHILL_API void* load_package(const std::filesystem::path& package);

}  // namespace foothill
