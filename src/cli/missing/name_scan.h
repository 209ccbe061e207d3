// The names that one source uses and defines, among those that are spelt like the vendor's.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cli/missing/macro_expansion.h"

namespace foothill::cli {

using Names = std::set<std::string, std::less<>>;

enum class NameUse {
  kMention,
  kCall,
  kString,     // The whole of a literal.
  kLookUp,     // Asked of a library, as with dlsym or ::name(). A wrapper of that name needs it.
  kInKernel,   // An unqualified call in an __aicore__ function, which can only be Ascend C's.
  kQualified,  // As in AscendC::Add, which is then the name.
};

class NameScan {
 public:
  // It reads the source as it is written, and with the macros expanded.
  NameScan(const ParsedSource& source, const MacroTable& macros);

  std::map<std::pair<std::string, NameUse>, int> uses;  // With the first line of each.
  Names variables;                                      // And macros.
  Names functions_and_types;
  Names namespace_members;  // Each word of a file that opens a namespace, as "AscendC::word".
  Names capitalised;        // Those that it declares and that are spelt like Ascend C's functions.
  Names operator_types;     // Those of OP_ADD.
  std::map<int, std::string> doubts;  // By line, why a name there cannot be known.

 private:
  void read(const std::vector<Token>& tokens);
  void read_macro(const Macro& macro);
  void read_word(const std::vector<Token>& tokens, size_t i);
  void read_literal(const std::string& literal, int line, std::string_view callee,
                    std::string_view before, std::string_view after);
  void read_kernel_calls(const std::vector<Token>& tokens);
  void read_namespaces();
  void note(std::string_view name, NameUse use, int line);

  const ParsedSource& source_;
};

}  // namespace foothill::cli
