// Compiles an operator's kernel, once for each dtype column.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ascendc/host/registry.h"
#include "cli/project/layout.h"
#include "cli/project/object_cache.h"

namespace foothill::cli {

struct Kernel {
  // Finds the source, and writes the prelude into `folder`.
  Kernel(const Layout& layout, const ascendc::Registry& registry, const ascendc::Definition& op,
         const fs::path& folder);

  // DTYPE_X and the like, by name.
  std::map<std::string, std::string> macros(int column) const;

  // The prelude and those macros.
  Command flags_for(int column) const;

  struct Compiled {
    std::string entry;
    fs::path library;
  };
  // `flags` are the user's and the include folders.
  Compiled compile(ObjectCache& cache, int column, const Command& flags,
                   const Command& link_flags) const;

  const ascendc::Definition* definition;
  const Chip* chip;
  fs::path source;
  std::string entry_name;  // As expected. Letter case and underscores may differ.
  fs::path prelude;        // Declares the tiling data. It is included before the source.
};

// Whether the column's first dtypes, inputs before outputs, are those of a list such as
// "float,float16". Fails for a word that is no dtype.
bool column_matches(const ascendc::Definition& definition, int column, const std::string& list);

}  // namespace foothill::cli
