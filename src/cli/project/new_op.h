// `foothill new-op`.
#pragma once

#include "cli/files.h"

namespace foothill::cli {

// Writes a project from the SDK's template. The folder's name, such as AddCustom or add_custom,
// names the operator. Fails if the folder holds anything.
void new_op(fs::path folder);

}  // namespace foothill::cli
