#pragma once

#include "cli/preprocessed_code.h"

namespace foothill::cli {

// Not every version of the device's headers has each name. Where the author has a type with one of
// the language's names, the language's gets another, or both would be ambiguous. The author's keeps
// its name, by which other files link to it.
void make_way_for_own_types(const PreprocessedCode& code, Edits& edits);

}  // namespace foothill::cli
