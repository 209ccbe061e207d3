#include "cli/kernel_build/bisheng.h"

#include <algorithm>
#include <cstdio>
#include <optional>
#include <set>

#include "base/error.h"
#include "cli/compiler.h"
#include "cli/kernel_build/kernel_compilation.h"
#include "cli/kernel_build/vendor_flags.h"
#include "cli/missing/diagnostics.h"
#include "cli/program_scan.h"
#include "cli/source_files.h"
#include "cli/standard_streams.h"

namespace foothill::cli {
namespace {

bool takes_next_word(const std::string& flag) {
  static const std::set<std::string_view> kFlags = {
      "-o",       "-x",      "-I",         "-D",        "-U",          "-L",
      "-l",       "-MF",     "-MT",        "-MQ",       "-include",    "-imacros",
      "-isystem", "-iquote", "-idirafter", "-isysroot", "-Xlinker",    "-Xpreprocessor",
      "-Xclang",  "-mllvm",  "-target",    "--param",   "-Xassembler", "--sysroot",
      "-T",       "-u",      "-z",         "-B"};
  return kFlags.contains(flag);
}

bool is_linker_flag(const std::string& flag) {
  static const std::set<std::string_view> kFlags = {
      "-shared", "-rdynamic", "-pie", "-no-pie", "-s", "-Xlinker", "-T", "-u", "-z"};
  return kFlags.contains(flag) || flag.starts_with("-l") || flag.starts_with("-L") ||
         flag.starts_with("-Wl,") || flag.starts_with("-static") || flag.starts_with("-fuse-ld");
}

// A build may have set CXX to this very command.
Command host_compiler() {
  Command compiler = find_compiler();
  const bool is_this = std::ranges::any_of(compiler, [](const fs::path& word) {
    return word.filename() == "bisheng" || word.filename() == "ccec";
  });
  if (!is_this) return compiler;
  unsetenv("CXX");
  return find_compiler();
}

// A flag with its value, or an input.
struct Argument {
  Command words;
  bool is_input = false;
  std::string language = {};  // From the -x before an input.
  bool is_kernel = false;
};

class Driver {
 public:
  explicit Driver(const Command& words) : compiler_(host_compiler()) {
    Command vendor_words;
    std::string language;
    for (auto next = words.begin(); next != words.end();) {
      Command argument = {*next++};
      if (takes_next_word(argument[0])) {
        if (next == words.end()) refuse("{} needs a value", argument[0]);
        argument.push_back(*next++);
      }
      const std::string first = argument[0];
      Command left = argument;
      if (first.starts_with("-x")) {
        language = first == "-x" ? argument[1] : first.substr(2);
      } else if (first == "-" || (!first.starts_with('-') && !first.starts_with('@'))) {
        arguments_.push_back({argument, true, language == "none" ? "" : language});
      } else if (const VendorFlags taken(left); left.empty()) {
        append(vendor_words, argument);
      } else {
        arguments_.push_back({argument});
      }
    }
    vendor_ = VendorFlags(vendor_words);
    for (Argument& argument : arguments_) {
      if (argument.is_input) classify(argument);
    }
  }

  bool run() {
    if (has("--version")) {
      std::puts("Foothill's bisheng, which builds Ascend C for a CPU with this compiler:");
      flush_output();
    }
    const auto inputs = std::ranges::count(arguments_, true, &Argument::is_input);
    const auto kernels = std::ranges::count(arguments_, true, &Argument::is_kernel);
    if (kernels == 0 || only_preprocesses()) {
      const Command command = host_command(kernels > 0);
      become(find_program(command[0]).value_or(command[0]), command);
    }
    if (has("-S")) refuse("-S asks for a device's assembly code, which Foothill cannot make");
    const bool keeps_objects = has("-c") && !has("-fsyntax-only");
    if (keeps_objects && inputs > 1 && value_of("-o")) {
      refuse("-o cannot go with -c and several sources");
    }

    const Draft scratch(fs::temp_directory_path() / "bisheng");
    if (!fs::create_directory(scratch.path())) refuse("{} exists", scratch.path().string());
    for (size_t i = 0; i < arguments_.size(); ++i) {
      Argument& argument = arguments_[i];
      if (!argument.is_kernel) continue;
      const fs::path source = argument.words[0];
      const fs::path named = value_of("-o").value_or(source.stem().string() + ".o");
      // An object is replaced by renaming, which must not happen to /dev/null.
      const bool is_kept = keeps_objects && named != "/dev/null";
      if (is_kept && fs::exists(named) && (!is_file(named) || fs::equivalent(named, source))) {
        refuse("cannot write the object to {}", named.string());
      }
      const fs::path object = is_kept ? named : scratch.path() / text("{}.o", i);
      if (!compile(source, object, named)) return false;
      argument = links() ? Argument{{object}, true} : Argument{};
    }
    if (!links() && inputs == kernels) return true;
    return run_showing_missing_names(host_command(false), {});
  }

 private:
  bool has(const char* flag) const {
    return std::ranges::count(arguments_, Command{flag}, &Argument::words) > 0;
  }

  Command values_of(std::string_view flag) const {
    Command values;
    for (const Argument& argument : arguments_) {
      const Command& words = argument.words;
      if (argument.is_input || words.empty() || !words[0].starts_with(flag)) continue;
      values.push_back(words.size() > 1 ? words[1] : words[0].substr(flag.size()));
    }
    return values;
  }

  std::optional<std::string> value_of(std::string_view flag) const {
    const Command values = values_of(flag);
    return values.empty() ? std::nullopt : std::optional(values.back());
  }

  bool only_preprocesses() const { return has("-E") || has("-M") || has("-MM"); }
  bool links() const {
    return !has("-c") && !has("-S") && !has("-fsyntax-only") && !only_preprocesses();
  }

  ProgramScan scan(const fs::path& source) const {
    const Command folders = values_of("-I");
    return scan_program({source}, {folders.begin(), folders.end()});
  }

  void classify(Argument& input) const {
    const fs::path file = input.words[0];
    const bool is_named =
        input.language == "asc" || input.language == "cce" ||
        (input.language.empty() && (file.extension() == ".asc" || file.extension() == ".cce"));
    if (is_named && is_binary_file(file)) {
      input.language.clear();
    } else if (is_named) {
      if (!is_file(file)) refuse("{} is not a file", file.string());
      input.language = "c++";
      input.is_kernel = true;
    } else if (input.language.empty() && file.extension() == ".c") {
      input.language = "c";
    } else if (input.language.empty() && is_cpp_file(file) && is_file(file)) {
      input.is_kernel = scan(file).has_kernel_code();
    }
  }

  Command flags_before(bool for_kernels) const {
    Command flags = for_kernels ? kernel_flags(vendor_.chip(chip_in_environment())) : Command{};
    const bool has_c = std::ranges::count(arguments_, "c", &Argument::language) > 0;
    if (for_kernels || !has_c) flags.emplace_back("-std=gnu++17");
    append(flags, vendor_.for_compiler());
    return flags;
  }

  static Command sdk_include_flags() {
    Command flags = {"-I", ascendc_include_folder()};
    for (const fs::path& folder : client_include_folders()) append(flags, {"-I", folder});
    return flags;
  }

  // `named` is what the command line calls the result.
  bool compile(const fs::path& source, const fs::path& object, fs::path named) const {
    Compilation compilation{compiler_, flags_before(true), source, object};
    for (const Argument& argument : arguments_) {
      if (argument.is_input || argument.words.empty()) continue;
      const std::string& flag = argument.words[0];
      if (is_linker_flag(flag) || flag == "-c" || flag == "-fsyntax-only" ||
          flag.starts_with("-o") || flag.starts_with("-MF")) {
        continue;
      }
      append(flag.starts_with("-M") ? compilation.dependency_flags : compilation.flags,
             argument.words);
    }
    append(compilation.flags, sdk_include_flags());
    if (has("-MD") || has("-MMD")) {
      if (!value_of("-MT") && !value_of("-MQ"))
        append(compilation.dependency_flags, {"-MQ", named});
      compilation.dependency_file = value_of("-MF").value_or(named.replace_extension(".d"));
    }
    const std::vector<fs::path> files = scan(source).paths();
    return compile_kernels(compilation, false, [&](const Command& command) {
      return run_showing_missing_names(command, files);
    });
  }

  Command host_command(bool for_kernels) const {
    const bool has_inputs = std::ranges::any_of(arguments_, &Argument::is_input);
    const std::string libraries = sdk_root() / "lib64";
    Command command = compiler_;
    if (has_inputs) append(command, flags_before(for_kernels));
    // Before the command's own folders, which may hold the vendor's libraries.
    if (has_inputs && links()) command.push_back("-L" + libraries);
    std::string language;
    for (const Argument& argument : arguments_) {
      if (argument.is_input && argument.language != language) {
        language = argument.language;
        append(command, {"-x", language.empty() ? "none" : language});
      }
      append(command, argument.words);
    }
    if (has_inputs) append(command, sdk_include_flags());
    if (has_inputs && links()) {
      append(command, {"-pthread", "-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker",
                       libraries, "-Wl,--push-state,--as-needed", "-lascendc", "-lopapi",
                       "-lnnopbase", "-lascendcl", "-Wl,--pop-state"});
    }
    return command;
  }

  Command compiler_;
  std::vector<Argument> arguments_;
  VendorFlags vendor_;
};

}  // namespace

bool run_bisheng(const Command& words) { return Driver(words).run(); }

}  // namespace foothill::cli
