// What the writers of JSON files share.
#pragma once

#include <string>
#include <string_view>

#include "base/output_path.h"

namespace foothill::check {

// A plain file is replaced in one step. Returns false, with errno set, if it fails.
bool write_output(const OutputPath& path, std::string_view contents);

// For the failure that errno holds.
[[noreturn]] void refuse_unwritable(const char* variable, const std::string& path);

// Bytes that are not UTF-8 become U+FFFD.
std::string json_string(const std::string& words);

}  // namespace foothill::check
