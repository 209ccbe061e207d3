// What a program can use without defining it: the SDK, and the packages of custom operators that
// `foothill run` would build it against.
#pragma once

#include "cli/missing/name_scan.h"

namespace foothill::cli {

class ProvidedNames {
 public:
  ProvidedNames();

  // These add what `foothill build-op` generates for an operator, and for a file of op_api/.
  void add_operator(const std::string& type);
  void add_front_end(const fs::path& file);

  // Whether it is a macro, or is declared in some namespace.
  bool has(std::string_view name) const;
  bool has_header(const fs::path& header, bool is_in_api_folder) const;

  Outline outline;
  Names macros;
  Names tiling_types;                         // Those that a project's build gives its kernels.
  std::vector<std::string> standard_headers;  // Those that its own headers include.

 private:
  Names names_;
  std::vector<fs::path> include_folders_;
  std::set<fs::path> header_names_;
  std::set<fs::path> generated_header_names_;
};

}  // namespace foothill::cli
