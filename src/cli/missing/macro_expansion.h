// Expands macros without the compiler, which would stop at the first header that is missing, and
// would take only one branch of each #if.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "cli/missing/parsed_source.h"

namespace foothill::cli {

class MacroTable {
 public:
  void add(const ParsedSource& source);

  // Calls `use` with `tokens` expanded. A macro has the definitions that `source` has given it by
  // then, or else all that other files give it. There is a call for each choice among those, with
  // all macros at their first definition, then all at their second, and so on. Every token has the
  // line of the outermost macro that made it. Returns a line that was too much to expand, if any.
  // With a `unit`, only its files give definitions.
  std::optional<int> expand(const ParsedSource& source, const std::vector<Token>& tokens,
                            FunctionRef<void(const std::vector<Token>&)> use,
                            const SourceSet* unit = nullptr) const;

 private:
  class Expansion;

  struct Definitions {
    std::vector<const Macro*> different;
    std::vector<const ParsedSource*> sources;  // In the order in which they were read.
    std::map<const ParsedSource*, std::vector<const Macro*>> by_source;
  };

  std::unordered_map<std::string_view, Definitions> macros_;
};

}  // namespace foothill::cli
