// compile_commands.json, which tells editors and linters how each source of a project is built.
#pragma once

#include <map>

#include "cli/process.h"

namespace foothill::cli {

void write_compile_commands(const fs::path& folder,
                            const std::map<fs::path, Command>& flags_of_sources);

}  // namespace foothill::cli
