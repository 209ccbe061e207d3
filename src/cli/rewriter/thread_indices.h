// The 950's threads have global variables, such as blockDim, whose names host code often uses too.
#pragma once

#include "cli/rewriter/preprocessed_code.h"

namespace foothill::cli {

// Takes away each of those whose axes the author never reads, which leaves its name free.
void free_unused_thread_indices(const PreprocessedCode& code, Edits& edits);

}  // namespace foothill::cli
