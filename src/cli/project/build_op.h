// `foothill build-op`.
#pragma once

#include <string>
#include <vector>

#include "cli/project/kernels.h"
#include "cli/project/layout.h"

namespace foothill::cli {

struct BuildRequest {
  std::string folder;
  std::string soc;
  std::string output;
  std::string vendor;
  bool install = false;
  std::vector<std::string> dtypes;
  std::vector<std::string> definitions;
  std::vector<std::string> include_folders;
};

struct BuiltProject {
  Layout layout;
  fs::path package;
  // Each operator's kernel, and the first of its columns that was built.
  std::vector<std::pair<Kernel, int>> kernels = {};
};

// Fails, naming the file and the cause, and then leaves an earlier package as it was.
BuiltProject build_op(const BuildRequest& request);

}  // namespace foothill::cli
