// Compiles source that holds kernels: preprocess it, rewrite that, and compile the result. The line
// markers keep the compiler's errors and the debugger at the author's own lines.
#pragma once

#include <set>
#include <vector>

#include "base/function_ref.h"
#include "cli/process.h"

namespace foothill::cli {

// Runs a command and shows what it prints. Returns whether it succeeded.
using RunTool = FunctionRef<bool(const Command&)>;

struct Compilation {
  Command compiler;
  Command flags;
  fs::path source;
  fs::path object;
  Command dependency_flags = {};  // -MD and the like, but not -MF.
  fs::path dependency_file = {};
};

// Any source, with no special steps.
Command plain_command(const Compilation& compilation);

// These replace the object and the dependency file only with whole ones, and only while this
// process lives.
bool compile_plainly(const Compilation& compilation, RunTool run_tool);
bool compile_kernels(const Compilation& compilation, bool define_launchers, RunTool run_tool);

// The header that the others include, so that a build needs to know of only one.
constexpr const char* kLaunchersHeader = "foothill_launchers.h";

// Writes aclrtlaunch_<name>.h in `folder` for each entry of `kernels`, whose flags must have that
// folder on the include path. `included` are those that the kernels' own files include.
bool write_launcher_headers(const fs::path& folder, const std::vector<Compilation>& kernels,
                            const std::set<std::string>& included, RunTool run_tool);

}  // namespace foothill::cli
