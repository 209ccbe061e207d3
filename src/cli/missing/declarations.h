// Tells from the tokens around a name whether the source declares it there as its own.
#pragma once

#include <span>

#include "cli/rewriter/tokens.h"

namespace foothill::cli {

enum class Declaration {
  kNone,      // Also for a prototype, which leaves the function to a library.
  kVariable,  // Or a parameter, a member, an enumerator or a typedef.
  kFunctionOrType,
};

// Where the tokens allow both readings, it says kNone, so that a doubtful name is reported.
Declaration declaration_at(std::span<const Token> tokens, size_t place);

}  // namespace foothill::cli
