#pragma once

#include "cli/rewriter/preprocessed_code.h"

namespace foothill::cli {

// Not every version of the device's headers has each name. Where the author declares one of the
// language's names and the two would clash, the language's gets another. The author's keeps its
// name, by which other files link to it.
void make_way_for_own_names(const PreprocessedCode& code, Edits& edits);

}  // namespace foothill::cli
