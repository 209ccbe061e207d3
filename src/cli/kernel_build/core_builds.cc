#include "cli/kernel_build/core_builds.h"

#include <algorithm>
#include <cstdio>
#include <future>

#include "base/chip.h"
#include "base/error.h"
#include "cli/digest.h"
#include "cli/kernel_build/core_objects.h"
#include "cli/kernel_build/device_refusals.h"
#include "cli/kernel_build/gimple_dump.h"
#include "cli/make_rules.h"
#include "cli/rewriter/kernel_cores.h"
#include "cli/source_scan.h"

namespace foothill::cli {
namespace {

bool contains(std::string_view whole, std::string_view part) {
  return whole.find(part) != std::string_view::npos;
}

void print_build_warning(const std::string& message) {
  std::fputs(text("foothill: warning: {}\n", message).c_str(), stderr);
}

// One run of the preprocessor, which shows nothing until it is asked to.
class Preprocessing {
 public:
  Preprocessing(const Compilation& compilation, const Command& more_flags)
      : output_(compilation.object.string() + ".ii"), rule_(compilation.object.string() + ".d") {
    command_ = compilation.compiler;
    append(command_, compilation.flags);
    append(command_, more_flags);
    append(command_, compilation.dependency_flags);
    if (!compilation.dependency_file.empty()) append(command_, {"-MF", rule_.path()});
    // The device's compiler knows the qualifiers and <<<>>> without any header.
    append(command_,
           {kKeepEntryMarks, "-include", sdk_root() / "include/ascendc/language/launch.h", "-E",
            "-x", "c++", compilation.source, "-o", output_.path(), "-D__aicore__=__aicore__"});
    outcome_ = run_to_end(command_);
    // A file that defines it for itself would be warned of doing so twice.
    if (contains(outcome_.diagnostics, "__aicore__")) {
      command_.pop_back();
      outcome_ = run_to_end(command_);
    }
  }

  const Outcome& outcome() const { return outcome_; }
  bool show(RunTool run_tool) const {
    return (outcome_.succeeded && outcome_.diagnostics.empty()) || run_tool(command_);
  }

  std::string result() const {
    std::string preprocessed = read_file(output_.path());
    // g++ notes the working folder, which is also that of the compilation to come.
    const std::string note = text("# 1 \"{}//\"\n", fs::current_path().string());
    if (const size_t place = preprocessed.find(note); place != std::string::npos)
      preprocessed.erase(place, note.size());
    return preprocessed;
  }

  // Empty if there is none: the user's own flags may have sent it elsewhere.
  std::string rule() const { return is_file(rule_.path()) ? read_file(rule_.path()) : ""; }

 private:
  Draft output_;
  Draft rule_;
  Command command_;
  Outcome outcome_;
};

// With -MP, rules for the headers follow the first.
size_t end_of_first_rule(std::string_view rules) {
  size_t end = rules.find('\n');
  while (end != std::string_view::npos && end > 0 && rules[end - 1] == '\\')
    end = rules.find('\n', end + 1);
  return std::min(end, rules.size());
}

void add_prerequisites(std::string& rules, std::string_view other_rules) {
  const auto files_of = [](std::string_view all) {
    return prerequisites_of(all.substr(0, end_of_first_rule(all)));
  };
  if (rules.empty() || other_rules.empty()) return;
  const std::vector<fs::path> known = files_of(rules);
  for (const fs::path& file : files_of(other_rules)) {
    if (std::ranges::count(known, file) == 0)
      rules.insert(end_of_first_rule(rules), " " + escaped_for_make(file));
  }
}

void write_rules(const Compilation& compilation, const std::string& rules) {
  if (!rules.empty()) replace_file(compilation.dependency_file, rules);
}

// Without a definition, the headers take the chip to be a 910B.
ChipFamily family_for(const Command& flags) {
  ChipFamily found = ChipFamily::kA2;
  for (const std::string& flag : flags) {
    for (int family = 0; family < kChipFamilyCount; ++family) {
      const FamilyProfile& profile = profile_of(static_cast<ChipFamily>(family));
      if (flag == text("-D__CCE_AICORE__={}", profile.core_version))
        found = static_cast<ChipFamily>(family);
    }
  }
  return found;
}

// The flags come first, since a definition among them may name a macro too.
std::string own_files_and_flags(const PreprocessedCode& code, const Command& flags) {
  std::string all;
  for (const std::string& flag : flags) {
    if (const size_t equals = flag.find('='); equals != std::string::npos)
      all += flag.substr(equals) + '\n';
  }
  for (const std::string& file : code.files_outside_sdk()) {
    if (is_file(file)) all += read_file(file) + '\n';
  }
  return all;
}

// The device's compiler takes host code from a pass without the device's macros, and Foothill from
// one with them. Returns the launches that only Foothill has, and warns of those that it lacks.
std::set<std::string> compare_launches(const PreprocessedCode& code, const std::string& own_files,
                                       const Compilation& compilation, std::string& rules) {
  const auto has_any = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return contains(own_files, word); });
  };
  if (!has_any({"__CCE_AICORE__", "__NPU_ARCH__", "__DAV_"}) ||
      !has_any({"<<<", "ACLRT_LAUNCH_KERNEL", kLauncherPrefix}))
    return {};
  const Preprocessing for_host(compilation,
                               {"-U__CCE_AICORE__", "-U__NPU_ARCH__", "-DFOOTHILL_HOST_PASS"});
  if (!for_host.outcome().succeeded) return {};
  add_prerequisites(rules, for_host.rule());
  std::set<std::string> launches = launches_in(code);
  const std::string seen = for_host.result();
  for (const std::string& launch : launches_in(PreprocessedCode(seen))) {
    if (launches.erase(launch) > 0) continue;
    print_build_warning(text(
        "{} is left out, though the device's compiler keeps it\n  Foothill compiles host code with "
        "__CCE_AICORE__, __NPU_ARCH__ and the __DAV_ macros defined",
        launch));
  }
  return launches;
}

std::vector<std::string_view> tokens_outside_sdk(const PreprocessedCode& code) {
  std::vector<std::string_view> tokens;
  for (size_t i = 0; i < code.size(); ++i) {
    if (!code.is_sdks(i)) tokens.push_back(code[i]);
  }
  return tokens;
}

// Whether the author's code for cube cores is that for vector cores with parts left out.
bool only_lacks_lines(const KernelText& kernel) {
  const auto own_tokens = [](const std::string& preprocessed) {
    const PreprocessedCode code(preprocessed);
    std::set<std::pair<std::string, std::string_view>> tokens;
    for (size_t i = 0; i < code.size(); ++i) {
      if (code.is_authors(i)) tokens.emplace(code.place_of(i), code[i]);
    }
    return tokens;
  };
  return kernel.has_lines_for_one_kind &&
         std::ranges::includes(own_tokens(kernel.for_vector), own_tokens(kernel.for_cube));
}

// Clang warns of these when its input is already preprocessed.
Command without_preprocessor_flags(const Command& flags) {
  static const std::set<std::string_view> kWithValues = {
      "-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"};
  Command kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (kWithValues.contains(flags[i])) {
      ++i;
    } else if (!kWithValues.contains(flags[i].substr(0, 2))) {
      kept.push_back(flags[i]);
    }
  }
  return kept;
}

// Rewritten text, and the command that makes an object of it.
struct CoreCompilation {
  CoreCompilation(const std::string& its_text, const Rewriting& how, const Compilation& compilation)
      : preprocessed(its_text),
        source(compilation.object.string() + ".ii"),
        gimple(compilation.object.string() + ".ssa"),
        object(compilation.object) {
    replace_file(source.path(), rewrite_kernel_source(preprocessed, how));
    Command flags = without_preprocessor_flags(compilation.flags);
    append(flags, {"-ffunction-sections", "-fdata-sections", "-fno-lto"});
    // Or g++ takes a static variable that only the other build writes for a constant.
    const bool is_gcc = contains(preprocessed.substr(0, 1 << 14), "\"<command-line>\"");
    if (how.build != CoreBuild::kOnly && is_gcc) flags.emplace_back("-fno-toplevel-reorder");
    // The 950's compiler takes more, and what it refuses is not known.
    if (is_gcc && family_for(compilation.flags) != ChipFamily::k950)
      flags.push_back(kDumpGimpleTo + gimple.path().string());
    if (how.build == CoreBuild::kCube) {
      // The other build gives the warnings, and what only it uses is no fault here.
      flags.emplace_back("-w");
      // Its side files would take the place of the other's.
      for (const char* flag : {"--coverage", "-ftest-coverage", "-fprofile-arcs", "-gsplit-dwarf"})
        std::erase(flags, flag);
    }
    append(flags, {"-x", "c++-cpp-output"});
    command = plain_command({compilation.compiler, flags, source.path(), object.path()});
  }

  std::optional<ObjectFile> result() const { return ObjectFile::from(read_file(object.path())); }

  std::vector<DeviceRefusal> refusals() const {
    if (!is_file(gimple.path())) return {};
    return find_device_refusals({preprocessed, read_file(source.path()), read_file(gimple.path())});
  }

  std::string_view preprocessed;
  Draft source;
  Draft gimple;
  Draft object;
  Command command;
};

// Makes the compilation's object of those of the builds, and of the code that reports what a
// device's compiler would refuse in them.
bool join_builds(const std::vector<const CoreCompilation*>& builds, const Compilation& compilation,
                 RunTool run_tool) {
  Command command = compilation.compiler;
  std::ranges::copy_if(compilation.flags, std::back_inserter(command), [](const std::string& flag) {
    return flag.starts_with("--target=") || flag.starts_with("--gcc-toolchain=");
  });
  std::vector<DeviceRefusal> refusals;
  for (const CoreCompilation* build : builds) {
    command.push_back(build->object.path());
    std::ranges::move(build->refusals(), std::back_inserter(refusals));
  }
  if (builds.size() == 1 && refusals.empty()) {
    builds[0]->object.commit();
    return true;
  }
  const Draft reporter(compilation.object.string() + ".cc");
  if (!refusals.empty()) {
    replace_file(reporter.path(), reporting_code(refusals));
    append(command, {"-fPIC", "-x", "c++", reporter.path()});
  }
  const Draft joined(compilation.object);
  append(command, {"-r", "-nostdlib", "-o", joined.path()});
  if (!run_tool(command)) return false;
  joined.commit();
  return true;
}

bool link_both(const CoreCompilation& vector, const CoreCompilation& cube,
               const Compilation& compilation, RunTool run_tool) {
  std::optional<ObjectFile> for_vector = vector.result();
  std::optional<ObjectFile> for_cube = cube.result();
  if (!for_vector || !for_cube) {
    refuse("{} is built for two kinds of core, for which the compiler must make 64-bit ELF objects",
           compilation.source.string());
  }
  fit_together(*for_vector, *for_cube, digest_of(for_vector->to_bytes()).substr(0, 16));
  replace_file(vector.object.path(), for_vector->to_bytes());
  replace_file(cube.object.path(), for_cube->to_bytes());
  return join_builds({&vector, &cube}, compilation, run_tool);
}

bool compile_for_both(const KernelText& kernel, Rewriting how, const Compilation& compilation,
                      RunTool run_tool) {
  how.has_lines_for_one_kind = kernel.has_lines_for_one_kind;
  how.build = CoreBuild::kVector;
  const CoreCompilation vector(kernel.for_vector, how, compilation);
  how.build = CoreBuild::kCube;
  const CoreCompilation cube(kernel.for_cube, how, compilation);
  std::future<Outcome> running = std::async([&] { return run_to_end(cube.command); });
  if (!run_tool(vector.command)) return false;
  if (running.get().succeeded) return link_both(vector, cube, compilation, run_tool);

  // Its kernels may well never run on a cube core.
  if (only_lacks_lines(kernel)) {
    const CoreCompilation spare(kernel.for_vector, how, compilation);
    if (run_to_end(spare.command).succeeded) {
      print_build_warning(
          text("{} compiles only with the macros of a vector core, so cube cores get those too\n"
               "  declare KERNEL_TYPE_AIV_ONLY in each entry, or a device's compiler is thought to "
               "refuse it",
               compilation.source.string()));
      return link_both(vector, spare, compilation, run_tool);
    }
  }
  std::fputs(
      text("foothill: in the build of {} for cube cores:\n", compilation.source.string()).c_str(),
      stderr);
  Command loud = cube.command;
  std::erase(loud, "-w");
  return run_tool(loud) && link_both(vector, cube, compilation, run_tool);
}

}  // namespace

std::optional<std::string> preprocess_entries(const Compilation& compilation, RunTool run_tool) {
  const Preprocessing for_vector(compilation, {});
  if (!for_vector.show(run_tool)) return std::nullopt;
  write_rules(compilation, for_vector.rule());
  return for_vector.result();
}

std::optional<KernelText> preprocess_kernel(const Compilation& compilation, RunTool run_tool) {
  const Preprocessing for_vector(compilation, {});
  if (!for_vector.show(run_tool)) return std::nullopt;
  KernelText kernel;
  kernel.for_vector = for_vector.result();
  std::string rules = for_vector.rule();
  const PreprocessedCode code(kernel.for_vector);
  kernel.own_files = own_files_and_flags(code, compilation.flags);
  kernel.dropped_launches = compare_launches(code, kernel.own_files, compilation, rules);

  const bool names_macro = contains(kernel.own_files, "__DAV_");
  if ((names_macro || asks_for_core_type(code)) &&
      profile_of(family_for(compilation.flags)).has_split_cores && can_run_on_cube_cores(code)) {
    kernel.for_cube = kernel.for_vector;
    if (names_macro) {
      const Preprocessing for_cube(compilation, {"-DFOOTHILL_CUBE_PASS"});
      if (for_cube.outcome().succeeded) {
        kernel.for_cube = for_cube.result();
        kernel.has_lines_for_one_kind =
            tokens_outside_sdk(code) != tokens_outside_sdk(PreprocessedCode(kernel.for_cube));
        add_prerequisites(rules, for_cube.rule());
      } else if (!contains(for_cube.outcome().diagnostics, "#error")) {
        for_cube.show(run_tool);
        return std::nullopt;
      }
    }
    if (!kernel.has_lines_for_one_kind && !asks_for_core_type(code)) kernel.for_cube.clear();
  }
  write_rules(compilation, rules);
  return kernel;
}

void warn_of_undefined_key(const KernelText& kernel, const fs::path& source, const Command& flags) {
  constexpr std::string_view kKey = "TILING_KEY_VAR";
  if (!contains(kernel.own_files, kKey) || contains(joined(flags), kKey)) return;
  const std::vector<Token> tokens = tokenize(kernel.own_files);
  bool is_compared = false;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i].text != kKey) continue;
    if (tokens[i - 1].text == "define") return;
    is_compared = is_compared || tokens[i + 1].text == "=" || tokens[i - 1].text == "=";
  }
  if (!is_compared) return;
  print_build_warning(
      text("{0} compares {1}, which is not defined in this build, so #if takes it for 0\n  pass "
           "-D{1}=KEY to choose the key",
           source.string(), kKey));
}

bool compile_kernel_text(const KernelText& kernel, const Compilation& compilation,
                         bool define_launchers, RunTool run_tool) {
  const Rewriting how = {.define_launchers = define_launchers,
                         .dropped_launches = kernel.dropped_launches};
  if (!kernel.for_cube.empty()) return compile_for_both(kernel, how, compilation, run_tool);
  const CoreCompilation only(kernel.for_vector, how, compilation);
  if (!run_tool(only.command)) return false;
  if (std::optional<ObjectFile> object = only.result()) {
    infer_task_types(*object);
    replace_file(only.object.path(), object->to_bytes());
  }
  return join_builds({&only}, compilation, run_tool);
}

}  // namespace foothill::cli
