#include "cli/missing/system_headers.h"

#include <algorithm>
#include <set>

#include "base/child_process.h"
#include "base/error.h"
#include "cli/compiler.h"
#include "cli/compiler_folders.h"

namespace foothill::cli {

SystemHeaders::SystemHeaders() {
  try {
    compiler_ = find_compiler();
  } catch (const Error&) {
    return;
  }
  if (const std::optional<CompilerFolders> found = compiler_folders(compiler_)) {
    folders_ = found->headers;
  }
}

bool SystemHeaders::has(const std::string& header) const {
  return std::ranges::any_of(folders_,
                             [&](const fs::path& folder) { return is_file(folder / header); });
}

// If a header stops the compiler, those before it have been read.
std::string SystemHeaders::preprocessed(const std::vector<std::string>& headers) const {
  if (!are_known()) return "";
  Command command = compiler_;
  append(command, {"-std=gnu++17", "-E", "-P", "-dD", "-x", "c++", "/dev/null"});
  std::set<std::string> seen;
  for (const std::string& header : headers) {
    if (seen.insert(header).second && has(header)) append(command, {"-include", header});
  }
  return run_child({.program = command[0],
                    .arguments = command,
                    .output = ChildOutput::kCaptured,
                    .errors = ChildOutput::kDiscarded})
      .captured;
}

}  // namespace foothill::cli
