// Writes a package's folder, whole or not at all.
#pragma once

#include <map>
#include <string>

#include "cli/files.h"

namespace foothill::cli {

// Contents by path under the package's root.
using PackageFiles = std::map<fs::path, std::string>;

// Fails if `root` holds anything but a package.
void require_replaceable(const fs::path& root);

// Replaces what is at `root`. A package that is already the same keeps its dates.
void write_package(const fs::path& root, const PackageFiles& files);

// Writes it under the SDK's opp/vendors, first in priority, and returns its root.
fs::path install_package(const std::string& vendor, const PackageFiles& files);

}  // namespace foothill::cli
