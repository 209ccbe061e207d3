#include "cli/kernel_build/float_casts.h"

#include "cli/rewriter/preprocessed_code.h"
#include "cli/rewriter/tokens.h"

namespace foothill::cli {
namespace {

// An alias or a template's parameter may be.
bool may_be_float(std::string_view type) {
  return is_word(type) && type.find("int") == std::string::npos && type != "unsigned" &&
         type != "long" && type != "size_t";
}

// The first token after the type of a cast that starts at `i`, or 0.
size_t after_cast(const PreprocessedCode& code, size_t i) {
  if (code[i] == "static_cast") return may_be_float(code[i + 2]) && code[i + 3] == ">" ? i + 4 : 0;
  if (code[i] == "float") return code[i + 1] == "(" ? i + 1 : 0;
  const bool is_cast = code[i] == "(" && may_be_float(code[i + 1]) && code[i + 2] == ")" &&
                       (is_word(code[i + 3]) || code[i + 3] == "(");
  return is_cast ? i + 3 : 0;
}

// Such as "count", "(count)" or "tiling->count".
bool is_path_to(const PreprocessedCode& code, size_t i, std::string_view name) {
  if (code[i] == "(") ++i;
  while (code[i + 1] == "." || code.is_at(i + 1, "->")) i += code[i + 1] == "." ? 2 : 3;
  return !name.empty() && code[i] == name;
}

}  // namespace

bool has_float_cast(std::string_view line, size_t column, std::string_view operand) {
  const PreprocessedCode code(line);
  for (size_t i = 0; i < code.size(); ++i) {
    if (const size_t rest = after_cast(code, i); rest != 0 && is_path_to(code, rest, operand))
      return true;
    if (code.offset(i) + 1 != column) continue;
    // The column is the assignment's if the cast is all that is assigned.
    const size_t value = code[i + 1] == "=" ? i + 2 : code[i] == "=" ? i + 1 : i;
    if (after_cast(code, value) != 0) return true;
  }
  return false;
}

}  // namespace foothill::cli
