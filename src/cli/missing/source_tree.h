// Reads the sources below a folder and the files that they include, and keeps account of the rest.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/missing/macro_expansion.h"

namespace foothill::cli {

class SourceTree {
 public:
  // A header that is neither beside the file that includes it nor in the tree.
  struct OuterHeader {
    std::string name;
    const ParsedSource* source;
    int line;
    bool is_quoted;
  };

  // Each root is a folder, or a file that is taken for source whatever its name.
  explicit SourceTree(const std::vector<fs::path>& roots);

  // It, and all that is included by any file that includes it, however indirectly.
  SourceSet compiled_with(const ParsedSource& source) const;

  std::deque<ParsedSource> sources;
  MacroTable macros;
  std::vector<OuterHeader> outer_headers;
  std::set<fs::path> other_files;                   // Those that are not C or C++ by their names.
  std::set<std::string, std::less<>> broken_links;  // Apart from those that are named like sources.
  std::vector<std::string> failures;  // For each source or folder that cannot be read, why.

 private:
  void add_folder(const fs::path& folder);
  const ParsedSource* add_source(const fs::path& file);  // Null if it cannot be read.
  void follow(const ParsedSource& source, const std::vector<Token>& operand);

  void insert_headers_in_braces();

  using Edges = std::multimap<const ParsedSource*, const ParsedSource*>;

  std::map<fs::path, const ParsedSource*> seen_;  // Files and folders, without links.
  Edges includes_;
  Edges includers_;
  std::map<std::pair<const ParsedSource*, int>, const ParsedSource*> included_at_line_;
  std::multimap<fs::path, fs::path> files_by_name_;
};

}  // namespace foothill::cli
