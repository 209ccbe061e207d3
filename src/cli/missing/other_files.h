// Other languages and libraries can call the vendor's functions too.
#pragma once

#include "cli/missing/name_scan.h"

namespace foothill::cli {

// The words of a file that are spelt like those functions, in comments too. Prose, data and
// the libraries that the SDK replaces have none. Fails if the file cannot be read.
Names functions_mentioned_in(const fs::path& file);

}  // namespace foothill::cli
