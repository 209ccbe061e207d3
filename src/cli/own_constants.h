#pragma once

#include "cli/preprocessed_code.h"

namespace foothill::cli {

// Not every version of the device's headers has each constant. Where the author has one of the same
// name, theirs is made to win, or `using namespace AscendC` would make both ambiguous. So is a
// global of theirs that has the name of one of the compiler's built-ins.
void prefer_own_constants(const PreprocessedCode& code, Edits& edits);

}  // namespace foothill::cli
