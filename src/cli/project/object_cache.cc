#include "cli/project/object_cache.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <iomanip>
#include <sstream>
#include <thread>

#include "base/error.h"
#include "cli/compiler.h"
#include "cli/digest.h"
#include "cli/kernel_build/core_objects.h"
#include "cli/missing/diagnostics.h"

namespace foothill::cli {
namespace {

// Each edit leaves a few megabytes behind.
constexpr std::chrono::hours kUnusedLife{24};

// A compiler takes some hundreds of megabytes.
constexpr size_t kMostJobs = 16;

// clang excuses these in macros, which it can no longer see.
const Command kExcusedWarnings = {"-Wno-tautological-compare", "-Wno-parentheses",
                                  "-Wno-unused-value"};

// The files that its line markers name, without the system's and the SDK's.
std::vector<fs::path> own_files_of(const std::string& preprocessed) {
  const std::string sdk = sdk_root() / "";
  std::set<fs::path> files;
  std::istringstream lines(preprocessed);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("# 1 \"")) continue;
    std::string name;
    std::string marks;
    std::istringstream marker(line.substr(std::string_view("# 1 ").size()));
    std::getline(marker >> std::quoted(name), marks);
    // Other operators' folders count as the system's too, but they are not in an include/.
    const bool is_system =
        marks.find('3') != std::string::npos && name.find("/include/") != std::string::npos;
    if (!is_system && !name.starts_with(sdk) && is_file(name)) files.insert(name);
  }
  return {files.begin(), files.end()};
}

}  // namespace

ObjectCache::ObjectCache(const fs::path& project)
    : entry_(joined({"build-op", project, sdk_root()})),
      compiler_(find_compiler()),
      toolchain_(toolchain_state(compiler_)),
      products_(entry_.folder() / "products") {
  entry_.begin_build();
  remove_abandoned_drafts(products_);
  fs::create_directories(products_);
  for (const fs::directory_entry& product : fs::directory_iterator(products_)) {
    if (fs::file_time_type::clock::now() - product.last_write_time() > kUnusedLife) {
      fs::remove(product);
    }
  }
}

Command ObjectCache::with_compiler(const Command& arguments) const {
  Command command = compiler_;
  append(command, arguments);
  return command;
}

void ObjectCache::run(Command command, const std::string& what,
                      FunctionRef<std::vector<fs::path>()> sources) {
  if (isatty(STDERR_FILENO) != 0) command.emplace_back("-fdiagnostics-color=always");
  const Outcome outcome = run_to_end(command);
  const std::string shown =
      outcome.succeeded ? outcome.diagnostics : with_missing_names(outcome.diagnostics, sources());
  const std::lock_guard lock(mutex_);
  if (printed_.insert(shown).second) std::fwrite(shown.data(), 1, shown.size(), stderr);
  if (!outcome.succeeded) refuse("cannot build {}", what);
}

std::string ObjectCache::preprocess(const fs::path& source, const Command& flags,
                                    const std::string& what) {
  const Draft scratch(products_ / "preprocessed");
  Command arguments = flags;
  append(arguments, {"-E", "-x", "c++", source, "-o", scratch.path()});
  run(with_compiler(arguments), what, [&] { return std::vector{source}; });
  std::string preprocessed = read_file(scratch.path());
  // g++ notes the working folder, which changes nothing, as every path is absolute.
  const std::string note = text("# 1 \"{}//\"\n", fs::current_path().string());
  if (const size_t place = preprocessed.find(note); place != std::string::npos) {
    preprocessed.erase(place, note.size());
  }
  return preprocessed;
}

fs::path ObjectCache::make_once(const std::string& recipe, const char* extension,
                                FunctionRef<void(const fs::path&)> make) {
  fs::path product = products_ / (digest_of(toolchain_ + recipe) + extension);
  std::unique_lock lock(mutex_);
  std::mutex& turn = being_made_[product];
  lock.unlock();

  const std::lock_guard my_turn(turn);
  if (fs::exists(product)) {
    fs::last_write_time(product, fs::file_time_type::clock::now());
  } else {
    const Draft draft(product);
    make(draft.path());
    draft.commit();
  }
  return product;
}

fs::path ObjectCache::compile(const std::string& preprocessed, const Command& flags,
                              const std::string& what) {
  return make_once(joined(flags) + preprocessed, ".o", [&](const fs::path& draft) {
    const Draft source(products_ / "source");
    replace_file(source.path(), preprocessed);
    Command command = with_compiler(flags);
    append(command, kExcusedWarnings);
    append(command, {"-o", draft, "-x", "c++-cpp-output", "-c", source.path()});
    run(command, what, [&] { return own_files_of(preprocessed); });
  });
}

KernelText ObjectCache::preprocess_kernel(const fs::path& source, const Command& flags,
                                          const std::string& what) {
  const auto run_tool = [&](const Command& command) {
    run(command, what, [&] { return std::vector{source}; });
    return true;
  };
  std::optional<KernelText> kernel =
      cli::preprocess_kernel({compiler_, flags, source, products_ / "preprocessed"}, run_tool);
  if (!kernel) refuse("cannot build {}", what);
  return std::move(*kernel);
}

fs::path ObjectCache::compile_kernel(const fs::path& source, const KernelText& kernel,
                                     Command flags, const std::string& what,
                                     const std::string& suffix) {
  append(flags, kExcusedWarnings);
  const auto run_tool = [&](const Command& command) {
    run(command, what, [&] { return own_files_of(kernel.for_vector + kernel.for_cube); });
    return true;
  };
  const std::string recipe = joined(flags) + joined({suffix, kernel.for_vector, kernel.for_cube});
  return make_once(recipe, ".o", [&](const fs::path& draft) {
    compile_kernel_text(kernel, {compiler_, flags, source, draft}, false, run_tool);
    if (suffix.empty()) return;
    std::optional<ObjectFile> object = ObjectFile::from(read_file(draft));
    if (!object) refuse("cannot build {}: the compiler made no 64-bit ELF object", what);
    add_suffix(*object, suffix);
    replace_file(draft, object->to_bytes());
  });
}

fs::path ObjectCache::link(const std::vector<fs::path>& objects, const Command& flags,
                           const std::string& what) {
  Command arguments(objects.begin(), objects.end());
  append(arguments, flags);
  return make_once(joined(arguments), ".so", [&](const fs::path& draft) {
    append(arguments, {"-o", draft});
    run(with_compiler(arguments), what, [] { return std::vector<fs::path>(); });
  });
}

void run_jobs(size_t count, FunctionRef<void(size_t)> job) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  cpu_set_t cpus;
  const size_t available = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  std::vector<std::thread> helpers;
  while (helpers.size() + 1 < std::min({count, available, kMostJobs})) helpers.emplace_back(work);
  work();
  for (std::thread& helper : helpers) helper.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void write_file(const fs::path& path, const std::string& contents) {
  if (fs::exists(path) && read_file(path) == contents) return;
  fs::create_directories(path.parent_path());
  replace_file(path, contents);
}

}  // namespace foothill::cli
