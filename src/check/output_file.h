// The JSON files that the settings ask for.
#pragma once

#include <string>
#include <string_view>

namespace foothill::check {

// In a path, %p stands for the process's id.
bool names_process(const std::string& pattern);
std::string for_this_process(std::string pattern);

// Whether it exists and is not a plain file, or is one only through a link, as /dev/stdout may be.
bool is_stream(const std::string& path);

bool write_all(int file, std::string_view contents);

// A plain file is replaced in one step. Returns false, with errno set, if it fails.
bool replace_file(const std::string& path, std::string_view contents, bool is_stream);

// For the failure that errno holds.
[[noreturn]] void refuse_unwritable(const char* variable, const std::string& path);

// Bytes that are not UTF-8 become U+FFFD.
std::string json_string(const std::string& words);

}  // namespace foothill::check
