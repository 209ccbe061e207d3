// `foothill test-op`.
#pragma once

#include "cli/project/build_op.h"

namespace foothill::cli {

// Builds the project, then builds and runs the programs in examples/, tests/ut and tests/st. False
// if any fails. Fails if there is none.
bool test_op(const BuildRequest& request);

}  // namespace foothill::cli
