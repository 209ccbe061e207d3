#pragma once

#include "cli/run_request.h"

namespace foothill::cli {

// Returns the program, which lies in the cache. If the build fails, it says why and returns
// nothing.
std::optional<fs::path> build_program(const RunRequest& request);

// Builds the program, unless the cache has it, and becomes it. Returns only if the build fails.
void build_and_run(const RunRequest& request);

}  // namespace foothill::cli
