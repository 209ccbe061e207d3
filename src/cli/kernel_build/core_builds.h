// Compiles kernels as the device's compiler does, once for each kind of core, and makes one object
// of both. A source whose code cannot tell the kinds apart is compiled only once.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "cli/kernel_build/kernel_compilation.h"

namespace foothill::cli {

// A source after preprocessing.
struct KernelText {
  std::string for_vector;               // The host runs this too.
  std::string for_cube;                 // Empty if one build serves all cores.
  bool has_lines_for_one_kind = false;  // Outside the SDK's headers.
  // As launches_in names them: those that the host's pass of the device's compiler does not see.
  std::set<std::string> dropped_launches;
  // Of the files outside the SDK that were read, for what the preprocessor leaves no trace of.
  std::string own_files;
};

// Only the text for vector cores. Like preprocess_kernel, it writes the dependency file.
std::optional<std::string> preprocess_entries(const Compilation& compilation, RunTool run_tool);
std::optional<KernelText> preprocess_kernel(const Compilation& compilation, RunTool run_tool);

// For a kernel that is built once for all tiling keys, where an #if on the key would be false.
void warn_of_undefined_key(const KernelText& kernel, const fs::path& source, const Command& flags);

// Rewrites the texts and compiles them into the compilation's object. Every kernel goes through
// here.
bool compile_kernel_text(const KernelText& kernel, const Compilation& compilation,
                         bool define_launchers, RunTool run_tool);

}  // namespace foothill::cli
