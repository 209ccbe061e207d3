// Runs the compiler for one project, and keeps what it makes in the user's cache.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "base/function_ref.h"
#include "cli/build_cache.h"
#include "cli/kernel_build/core_builds.h"
#include "cli/process.h"

namespace foothill::cli {

// It is locked while this lives. Any thread may use it. A tool's diagnostics are printed, each
// once, and its failure is an Error that names `what`.
class ObjectCache {
 public:
  explicit ObjectCache(const fs::path& project);

  // For generated files. They last from one build to the next.
  const fs::path& folder() const { return entry_.folder(); }

  std::string preprocess(const fs::path& source, const Command& flags, const std::string& what);

  // Compiles preprocessed text. The result is named by a hash of all that decides it, so equal text
  // is compiled once.
  fs::path compile(const std::string& preprocessed, const Command& flags, const std::string& what);

  // The same for a kernel. With a suffix for its symbols, the object can be linked with other
  // builds of that source.
  KernelText preprocess_kernel(const fs::path& source, const Command& flags,
                               const std::string& what);
  fs::path compile_kernel(const fs::path& source, const KernelText& kernel, Command flags,
                          const std::string& what, const std::string& suffix);

  // Links objects that `compile` made into a shared object, which is named in the same way.
  fs::path link(const std::vector<fs::path>& objects, const Command& flags,
                const std::string& what);

 private:
  // `sources` is only called if the tool fails, to look for names that Foothill lacks.
  void run(Command command, const std::string& what, FunctionRef<std::vector<fs::path>()> sources);
  Command with_compiler(const Command& arguments) const;
  fs::path make_once(const std::string& recipe, const char* extension,
                     FunctionRef<void(const fs::path& draft)> make);

  CacheEntry entry_;
  Command compiler_;
  std::string toolchain_;
  fs::path products_;

  std::mutex mutex_;  // Guards what follows.
  std::set<std::string> printed_;
  std::map<fs::path, std::mutex> being_made_;
};

// Calls `job` for 0 to count - 1 on several threads. After a failure no more are started, and the
// failure of the lowest number is thrown.
void run_jobs(size_t count, FunctionRef<void(size_t)> job);

// Makes its folder too. A file that already has these contents keeps its date.
void write_file(const fs::path& path, const std::string& contents);

}  // namespace foothill::cli
