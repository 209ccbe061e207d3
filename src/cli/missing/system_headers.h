// The headers that come with the compiler or are installed for it, such as the C library's.
#pragma once

#include <string>
#include <vector>

#include "cli/process.h"

namespace foothill::cli {

class SystemHeaders {
 public:
  SystemHeaders();

  // False if there is no compiler, or its answer cannot be understood. Then there are no headers.
  bool are_known() const { return !folders_.empty(); }
  bool has(const std::string& header) const;

  // The code and the macros of those of `headers` that it has, after the compiler's preprocessor.
  std::string preprocessed(const std::vector<std::string>& headers) const;

 private:
  Command compiler_;
  std::vector<fs::path> folders_;
};

}  // namespace foothill::cli
