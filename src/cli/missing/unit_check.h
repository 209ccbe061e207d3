// Checks that each source gets what it refers to from the files that are compiled with it.
#pragma once

#include <deque>

#include "cli/missing/findings.h"
#include "cli/missing/provided_names.h"
#include "cli/missing/source_tree.h"

namespace foothill::cli {

// Finds the headers and the references that are missing. `scans` has one for each source.
void check_units(const SourceTree& tree, const std::deque<NameScan>& scans,
                 const ProvidedNames& provided, Findings& findings);

}  // namespace foothill::cli
