#pragma once

#include "cli/process.h"

namespace foothill::cli {

// `foothill python`. It takes its own flags from the front of `words`, and leaves the choice of a
// Python to the launcher in python/launcher.
[[noreturn]] void become_python(const Command& words);

}  // namespace foothill::cli
