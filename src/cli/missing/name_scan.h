// The names that one source uses and defines: those that are spelt like the vendor's, wherever they
// stand, and the others by their scopes.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cli/missing/macro_expansion.h"
#include "cli/missing/references.h"

namespace foothill::cli {

using Names = std::set<std::string, std::less<>>;

enum class NameUse {
  kMention,
  kCall,
  kString,  // The whole of a literal.
  kLookUp,  // Asked of a library, as with dlsym or ::name(). A wrapper of that name needs it.
};

class NameScan {
 public:
  // It reads the source as it is written, and with the macros expanded. With a `unit`, the outline
  // and the references follow only the macros of its files.
  NameScan(const ParsedSource& source, const MacroTable& macros, const SourceSet* unit = nullptr);

  std::map<std::pair<std::string, NameUse>, int> uses;  // With the first line of each.
  Names variables;                                      // And macros.
  Names functions_and_types;
  Names operator_types;  // Those of OP_ADD.
  Names tiling_types;    // Those of BEGIN_TILING_DATA_DEF.
  Outline outline;
  std::map<Reference, int> references;  // With the first line of each.
  bool has_kernel_code;
  std::map<int, std::string> doubts;  // By line, why a name there cannot be known.

 private:
  void read(const std::vector<Token>& tokens);
  void read_macro(const Macro& macro);
  void read_word(const std::vector<Token>& tokens, size_t i);
  void read_literal(const std::string& literal, int line, std::string_view callee,
                    std::string_view before, std::string_view after);
  void read_scopes(const std::vector<Token>& tokens);
  void note(const Reference& reference, int line);
  void note(std::string_view name, NameUse use, int line);

  const ParsedSource& source_;
};

}  // namespace foothill::cli
