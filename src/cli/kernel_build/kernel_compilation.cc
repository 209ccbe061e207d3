#include "cli/kernel_build/kernel_compilation.h"

#include <optional>

#include "base/error.h"
#include "cli/kernel_build/core_builds.h"
#include "cli/rewriter/kernel_source.h"

namespace foothill::cli {
namespace {

bool run_noting_dependencies(Command command, const Compilation& compilation, RunTool run_tool) {
  if (compilation.dependency_file.empty()) return run_tool(command);
  const Draft rule(compilation.dependency_file);
  append(command, {"-MF", rule.path()});
  if (!run_tool(command)) return false;
  // The user's own flags may have sent it elsewhere.
  if (is_file(rule.path())) rule.commit();
  return true;
}

std::string header_of(const std::string& kernel) { return text("aclrtlaunch_{}.h", kernel); }

}  // namespace

Command plain_command(const Compilation& compilation) {
  Command command = compilation.compiler;
  append(command, compilation.flags);
  append(command, {"-c", compilation.source, "-o", compilation.object});
  append(command, compilation.dependency_flags);
  return command;
}

bool compile_plainly(const Compilation& compilation, RunTool run_tool) {
  const Draft object(compilation.object);
  Compilation drafting = compilation;
  drafting.object = object.path();
  if (!run_noting_dependencies(plain_command(drafting), compilation, run_tool)) return false;
  object.commit();
  return true;
}

bool compile_kernels(const Compilation& compilation, bool define_launchers, RunTool run_tool) {
  const std::optional<KernelText> kernel = preprocess_kernel(compilation, run_tool);
  if (!kernel) return false;
  warn_of_undefined_key(*kernel, compilation.source, compilation.flags);
  return compile_kernel_text(*kernel, compilation, define_launchers, run_tool);
}

bool write_launcher_headers(const fs::path& folder, const std::vector<Compilation>& kernels,
                            const std::set<std::string>& included, RunTool run_tool) {
  const std::string forward = text("#include \"{}\"\n", kLaunchersHeader);
  fs::remove_all(folder);
  fs::create_directories(folder);
  // A kernel's file may include its own launcher's header, which must then exist before it is
  // known.
  for (const std::string& header : included) replace_file(folder / header, "");

  std::vector<Launcher> launchers;
  for (const Compilation& kernel : kernels) {
    const std::optional<std::string> preprocessed = preprocess_entries(kernel, run_tool);
    if (!preprocessed) return false;
    for (Launcher& launcher : launchers_of(find_kernel_entries(*preprocessed)))
      launchers.push_back(std::move(launcher));
  }
  for (const std::string& header : included) fs::remove(folder / header);
  std::string declarations = "#pragma once\n#include \"ascendc/language/launchers.h\"\n";
  for (const Launcher& launcher : launchers) {
    declarations += launcher.declaration;
    replace_file(folder / header_of(launcher.kernel), forward);
  }
  replace_file(folder / kLaunchersHeader, declarations);
  return true;
}

}  // namespace foothill::cli
