#pragma once

#include <string_view>
#include <vector>

#include "cli/rewriter/preprocessed_code.h"

namespace foothill::cli {

// One place where the tokens seem to declare a name.
struct DeclaredName {
  enum class Kind {
    kValue,  // A constant, a variable or an enumerator.
    kFunction,
    kType,
    kNamespace,
    kMention,    // `class Name;`
    kImport,     // `using space::Name;`
    kDirective,  // `using namespace Name;`
  };

  size_t token;
  Kind kind;
  // The nearest namespace with a name, or empty.
  std::string_view space;
  // Whether it is a member, a parameter or a local, and so not in that namespace itself.
  bool is_inner;
  // The braces around it, which are 0 and the code's size at the top.
  size_t open;
  size_t close;
};

// Those of the SDK and of the author, in order. System headers are left out.
std::vector<DeclaredName> declared_names_in(const PreprocessedCode& code);

}  // namespace foothill::cli
