// What code declares in each namespace, class and enum. A scope goes by its last name alone, and
// the global one by "".
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/function_ref.h"
#include "cli/missing/code.h"

namespace foothill::cli {

// A declaration with its body or its initial value, or the head of a class.
struct Statement {
  size_t first;
  size_t end;
  bool defines_function;
  std::vector<std::string> scopes;  // Those around it, and those that qualify its name.
};

enum class ScopeKind { kNamespace, kType };

struct Outline {
  // Adds to the sets, and shows each statement to `visit`. Macros should be expanded first.
  void read(const Code& code, FunctionRef<void(const Statement&)> visit);

  std::set<std::pair<std::string, ScopeKind>> scopes;
  // A scope, a name in it, and the type if that is a variable's and is known.
  std::set<std::tuple<std::string, std::string, std::string>> members;
  // A scope, and one whose members it has too, by a using-directive, an alias or inheritance.
  std::set<std::pair<std::string, std::string>> links;
};

}  // namespace foothill::cli
