// Where Foothill keeps what it builds or installs for this user.
#pragma once

#include "cli/files.h"

namespace foothill::cli {

// foothill/ in $XDG_CACHE_HOME or ~/.cache, usable or not. Empty if the user has no home.
fs::path usual_cache_folder();

// Makes `part` of the cache, and returns it. If the usual folder cannot be written, and
// XDG_CACHE_HOME did not ask for it, this is in a temporary folder that only this user can enter.
fs::path writable_cache_folder(const fs::path& part);

}  // namespace foothill::cli
