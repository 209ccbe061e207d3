// `foothill build-op`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/kernel_build/vendor_flags.h"
#include "cli/project/kernels.h"
#include "cli/project/layout.h"

namespace foothill::cli {

struct BuildRequest {
  std::vector<std::string> folders;
  std::string soc;
  std::string output;
  std::string vendor;
  bool install = false;
  bool keep_going = false;
  std::vector<std::string> dtypes;
  std::vector<std::string> definitions;
  std::vector<std::string> include_folders;
  VendorFlags vendor_flags;
};

struct BuiltProject {
  Layout layout;
  fs::path package;
  // Each operator's kernel, and the first of its columns that was built.
  std::vector<std::pair<Kernel, int>> kernels = {};
  // What only its kernel is compiled with, by the operator's type.
  std::map<std::string, Command> kernel_options = {};
  bool is_whole = true;  // Or else `keep_going` has left out what failed.
};

// Fails, naming each faulty file and the cause, and then leaves an earlier package as it was.
BuiltProject build_op(const BuildRequest& request);

}  // namespace foothill::cli
