// `foothill ops`. Each function prints to standard output.
#pragma once

#include <string>

#include "cli/files.h"

namespace foothill::cli {

void print_all_operators();

// The name may be in any letter case, with or without "aclnn" and "GetWorkspaceSize".
void print_operator(const std::string& name);

// Returns whether nothing is missing. Fails if it finds nothing, but could not look everywhere.
bool print_missing(const fs::path& path);

}  // namespace foothill::cli
