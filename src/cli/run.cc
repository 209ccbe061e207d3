#include "cli/run.h"

#include <unistd.h>

#include <cctype>
#include <cstdio>
#include <set>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "cli/build_cache.h"
#include "cli/missing.h"

namespace foothill::cli {
namespace {

constexpr const char* kSdkLibraries[] = {"ascendcl", "nnopbase", "opapi", "acl_op_compiler"};

void append(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

Command find_compiler() {
  const char* chosen = std::getenv("CXX");
  Command compiler;
  std::istringstream words(chosen != nullptr ? chosen : "");
  for (std::string word; words >> word;) compiler.push_back(word);
  if (!compiler.empty()) {
    if (!find_program(compiler[0])) refuse("CXX is \"{}\", which is no program", chosen);
    return compiler;
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (find_program(name)) return {name};
  }
  refuse("there is no C++ compiler: install g++, or set CXX");
}

// The files that a make rule depends on.
std::vector<fs::path> prerequisites_of(const std::string& rule) {
  std::vector<fs::path> files;
  std::string name;
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = std::string_view(rule).substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      name += rule[++i];
    } else if (pair != "\\\n" && std::isspace(static_cast<unsigned char>(rule[i])) == 0) {
      name += rule[i];
    } else if (!name.empty()) {
      files.emplace_back(std::exchange(name, {}));
    }
  }
  return files;
}

class Build {
 public:
  explicit Build(const RunRequest& request)
      : request_(request), sdk_(sdk_root()), compiler_(find_compiler()) {
    include_folders_ = request.include_folders;
    for (const char* folder : {"include", "include/aclnn", "include/aclnnop"}) {
      include_folders_.push_back(sdk_ / folder);
    }
  }

  std::string recipe() const {
    Command words = {fs::current_path()};
    for (const fs::path& source : request_.sources) append(words, compile_command(source, ""));
    append(words, link_command({}, ""));
    for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
      const char* value = std::getenv(name);
      words.emplace_back(value != nullptr ? value : "");
    }
    words.push_back(*find_program(compiler_[0]));
    std::string joined;
    for (const std::string& word : words) joined += word + '\n';
    return joined;
  }

  bool make(const CacheEntry& entry) {
    Command objects;
    for (const fs::path& source : request_.sources) {
      const std::string object = entry.folder() / text("{}.o", objects.size());
      if (!run_tool(compile_command(source, object))) return false;
      for (const fs::path& file : prerequisites_of(read_file(object + ".d")))
        read_files_.insert(file);
      objects.push_back(object);
    }
    // Linked under another name, since an earlier run may still be using the program.
    const fs::path draft = entry.folder() / "program.new";
    if (!run_tool(link_command(objects, draft))) return false;
    fs::rename(draft, entry.program());
    for (const std::string& object : objects) fs::remove(object);
    return true;
  }

  // What the build read, and the places where a new file would have been read in its stead.
  std::set<fs::path> inputs() const {
    std::set<fs::path> inputs = read_files_;
    std::set<fs::path> searched(include_folders_.begin(), include_folders_.end());
    for (const fs::path& source : request_.sources) searched.insert(source.parent_path());
    for (const fs::path& file : read_files_) {
      for (const fs::path& folder : include_folders_) {
        const fs::path name = file.lexically_relative(folder);
        if (name.empty() || *name.begin() == "..") continue;
        for (const fs::path& other : searched) inputs.insert(other / name);
      }
    }
    for (const fs::path& folder : request_.library_folders) {
      for (const std::string& name : request_.libraries) {
        inputs.insert({folder / text("lib{}.so", name), folder / text("lib{}.a", name)});
        if (name.starts_with(':')) inputs.insert(folder / name.substr(1));
      }
    }
    inputs.insert(request_.binaries.begin(), request_.binaries.end());
    inputs.insert(*find_program(compiler_[0]));
    return inputs;
  }

  void explain_failure() const {
    std::vector<MissingName> missing = find_missing_in_program(request_.sources, include_folders_);
    // The scan also sees code that the preprocessor leaves out.
    std::erase_if(missing, [&](const MissingName& entry) {
      return diagnostics_.find(entry.name) == std::string::npos;
    });
    for (const MissingName& entry : missing) {
      std::fputs(text("foothill: error: {}:{}: Foothill does not have {}\n", entry.file.string(),
                      entry.line, entry.name)
                     .c_str(),
                 stderr);
    }
    std::fputs(missing.empty() ? "foothill: error: the build failed\n"
                               : "  `foothill ops` lists the operators that it has.\n",
               stderr);
  }

 private:
  bool run_tool(Command command) {
    if (isatty(STDERR_FILENO) != 0) command.emplace_back("-fdiagnostics-color=always");
    Outcome outcome = run_to_end(command);
    diagnostics_ = std::move(outcome.diagnostics);
    std::fwrite(diagnostics_.data(), 1, diagnostics_.size(), stderr);
    return outcome.succeeded;
  }

  Command command_with_flags() const {
    Command command = compiler_;
    append(command, {"-O2", "-g", "-pthread"});
    append(command, request_.compiler_flags);
    return command;
  }

  Command compile_command(const fs::path& source, const std::string& object) const {
    Command command = command_with_flags();
    for (const fs::path& folder : include_folders_) append(command, {"-I", folder});
    append(command, source.extension() == ".c" ? Command{request_.c_standard, "-x", "c"}
                                               : Command{request_.cxx_standard});
    append(command, {"-c", source, "-o", object, "-MD", "-MT", "object", "-MF", object + ".d"});
    return command;
  }

  Command link_command(const Command& objects, const std::string& program) const {
    Command command = command_with_flags();
    append(command, objects);
    for (const fs::path& binary : request_.binaries) command.push_back(binary);
    // The old kind of run path outranks LD_LIBRARY_PATH, which may lead to the vendor's toolkit.
    append(command, {"-o", program, "-Wl,--disable-new-dtags"});
    std::vector<fs::path> folders = {sdk_ / "lib64"};
    folders.insert(folders.end(), request_.library_folders.begin(), request_.library_folders.end());
    for (const fs::path& binary : request_.binaries) {
      if (binary.extension() == ".so") folders.push_back(binary.parent_path());
    }
    for (const fs::path& folder : folders) {
      append(command, {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder});
    }
    for (const std::string& name : request_.libraries) command.push_back("-l" + name);
    for (const char* name : kSdkLibraries) command.push_back(text("-l{}", name));
    return command;
  }

  const RunRequest& request_;
  fs::path sdk_;
  Command compiler_;
  std::vector<fs::path> include_folders_;
  std::set<fs::path> read_files_;
  std::string diagnostics_;  // Of the tool that ran last.
};

}  // namespace

void build_and_run(const RunRequest& request) {
  Build build(request);
  CacheEntry entry(build.recipe());
  if (!entry.is_up_to_date()) {
    entry.begin_build();
    if (!build.make(entry)) return build.explain_failure();
    entry.finish_build(build.inputs());
  }
  Command command = {request.sources[0].stem()};
  append(command, request.program_arguments);
  become(entry.program(), command);
}

}  // namespace foothill::cli
