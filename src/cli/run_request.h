#pragma once

#include <string>
#include <vector>

#include "cli/kernel_build/vendor_flags.h"
#include "cli/process.h"
#include "cli/setting_flags.h"

namespace foothill::cli {

// The command line of `foothill run`.
struct RunRequest {
  std::vector<fs::path> sources;
  std::vector<fs::path> binaries;  // Objects and libraries named as files.
  std::vector<fs::path> include_folders;
  std::vector<fs::path> library_folders;
  std::vector<std::string> libraries;
  Command compiler_flags;
  std::string c_standard = "-std=gnu17";
  std::string cxx_standard = "-std=gnu++17";
  Command program_arguments;
  Variables settings;
  VendorFlags vendor_flags;
};

// The flags are a compiler's, where order matters and values may be attached, which an option
// parser's rules do not fit.
RunRequest parse_run_request(Command words);

}  // namespace foothill::cli
