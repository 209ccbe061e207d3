#pragma once

#include <filesystem>
#include <string>

namespace foothill::cli {

namespace fs = std::filesystem;

// The SDK that this command is part of.
fs::path sdk_root();

std::string read_file(const fs::path& path);

// Readers see the old contents or the new, never a part.
void replace_file(const fs::path& path, const std::string& contents);

}  // namespace foothill::cli
