// Puts the observers in place that the settings ask for. The process's first call does so too,
// since a program need not call aclInit.
#pragma once

namespace foothill {

// Fails, and prints why, if a file that the settings name cannot be used.
void install_observers();

}  // namespace foothill
