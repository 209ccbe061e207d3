// What the device's compiler takes and a host compiler does not, apart from launches.
#pragma once

#include <string>
#include <string_view>

#include "cli/rewriter/preprocessed_code.h"

namespace foothill::cli {

constexpr std::string_view kEntryMark = "__global__";
// It outlasts the preprocessor unless the author defines it. [aicore] is another spelling.
constexpr std::string_view kDeviceMark = "__aicore__";

// The name of the function that has this qualifier, or else the end of the declaration.
size_t name_after(const PreprocessedCode& code, size_t qualifier);

// An entry with such a name becomes an overload of the library's function.
bool is_in_c_library(const std::string& name);

void translate_spellings(const PreprocessedCode& code, Edits& edits);

}  // namespace foothill::cli
