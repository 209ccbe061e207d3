// Finds the references of a tree that neither it, the SDK nor the system's headers declare.
#pragma once

#include "cli/missing/provided_names.h"
#include "cli/missing/scopes.h"

namespace foothill::cli {

class NameLookup {
 public:
  explicit NameLookup(const ProvidedNames& provided);

  void add_source(const ParsedSource& source, const NameScan& scan);
  void add_system_headers(std::string preprocessed);

  // The reference up to its first unknown part, as "Foo", "AscendC::Foo" or "LocalTensor::Foo".
  // `visible` are the sources that are compiled with the one that has the reference.
  std::optional<std::string> unknown_part(const Reference& reference,
                                          const SourceSet& visible) const;

 private:
  Scopes scopes_;
  Names everywhere_;  // Libraries' macros, and tiling structs.
};

}  // namespace foothill::cli
