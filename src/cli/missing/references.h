// The names that must be looked up in scopes: those of files with kernels, those after a vendor's
// namespace, and the members of the vendor's types. A function's own variables are left out.
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "cli/missing/outline.h"

namespace foothill::cli {

struct Reference {
  enum class Kind {
    kInKernel,      // Foo or Foo::Bar, in a function of the device's.
    kBesideKernel,  // The same in the rest of its file.
    kConstant,      // FOO, which a -D flag may define.
    kInScope,       // The first part is a vendor's namespace, or the type of a local variable.
    kMember,        // a.b, where a is not local.
  };

  Kind kind;
  std::vector<std::string> path;
  std::vector<std::string> scopes = {};  // Where the first part may be declared.
  // The qualifiers in its statement. A using-directive or an argument may lead to such a namespace.
  std::set<std::string> qualifiers = {};

  bool operator<(const Reference& other) const {
    return std::tie(kind, path, scopes, qualifiers) <
           std::tie(other.kind, other.path, other.scopes, other.qualifiers);
  }
};

// Whether the code has kernels, or opens the namespace of Ascend C.
bool is_kernel_code(const Code& code);

void add_references(const Code& code, const Statement& statement, bool is_kernel_file,
                    FunctionRef<void(const Reference&, int line)> add);

}  // namespace foothill::cli
