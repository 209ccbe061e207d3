// The SDK's `bisheng` and `ccec`: a compiler's command line, carried out by the host's compiler.
#pragma once

#include "cli/process.h"

namespace foothill::cli {

// Returns false if a kernel does not compile. Without kernels, this process becomes the compiler.
bool run_bisheng(const Command& words);

}  // namespace foothill::cli
