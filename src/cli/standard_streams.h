// The frame of each of the SDK's programs, which makes a failed write an error.
#pragma once

#include "base/function_ref.h"

namespace foothill::cli {

// Returns the status of `body`. If that throws, or standard output cannot be written, it says why
// and returns `failure`.
int run_main(int failure, FunctionRef<int()> body);

// Sends on what has been printed, and fails if any of it was lost.
void flush_output();

}  // namespace foothill::cli
