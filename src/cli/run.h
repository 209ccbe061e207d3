#pragma once

#include "cli/run_request.h"

namespace foothill::cli {

// Builds the program, unless the cache has it, and becomes it. Returns only if the build fails.
void build_and_run(const RunRequest& request);

}  // namespace foothill::cli
