// libexec/foothill-kernel-compiler, which the SDK's CMake files and scripts call.
// It is no promise to users.
//
//   compile CHIP COMMAND...                       stands in front of a compiler's command
//   direct COMMAND...                             does so for a target that links tikicpulib
//   headers CHIP FOLDER COMMAND... -- SOURCE...   writes the aclrtlaunch_ headers, and FOLDER.d
//   bisheng WORD...                               is the SDK's bisheng and ccec
//   chips                                         lists each chip's name with its flags
//
// CHIP is "any" where the build names none.
#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "cli/compiler.h"
#include "cli/file_stamp.h"
#include "cli/kernel_build/bisheng.h"
#include "cli/kernel_build/kernel_compilation.h"
#include "cli/kernel_build/vendor_flags.h"
#include "cli/make_rules.h"
#include "cli/missing/diagnostics.h"
#include "cli/program_scan.h"
#include "cli/standard_streams.h"

namespace foothill::cli {
namespace {

const Chip* chip_named(const std::string& name) {
  const Chip* chip = find_chip(name);
  if (chip == nullptr && name != "any") refuse("SOC_VERSION is \"{}\", which is no chip", name);
  return chip;
}

Compilation read_command(const Command& words) {
  const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
  auto word = std::ranges::find_if(words, is_flag);
  Compilation compilation{{words.begin(), word}, {}, {}, {}};
  for (; word != words.end(); ++word) {
    const bool has_value = word + 1 != words.end();
    if (has_value && (*word == "-c" || *word == "-o")) {
      (*word == "-c" ? compilation.source : compilation.object) = word[1];
      ++word;
    } else if (has_value && *word == "-MF") {
      compilation.dependency_file = *++word;
    } else if (has_value && (*word == "-MT" || *word == "-MQ")) {
      append(compilation.dependency_flags, {word[0], word[1]});
      ++word;
    } else {
      (word->starts_with("-M") ? compilation.dependency_flags : compilation.flags).push_back(*word);
    }
  }
  return compilation;
}

ProgramScan scan(const Compilation& compilation) {
  std::vector<fs::path> folders;
  for (const std::string& flag : compilation.flags) {
    if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
  }
  return scan_program({compilation.source}, folders);
}

Compilation for_kernels(Compilation compilation, const Chip* chip, const VendorFlags& vendor) {
  Command flags = kernel_flags(vendor.chip(chip));
  append(flags, vendor.for_compiler());
  compilation.flags.insert(compilation.flags.begin(), flags.begin(), flags.end());
  return compilation;
}

// make and ninja go by dates. With the date at which its making began, a product is older than a
// source that was edited meanwhile.
bool make_backdated(const fs::path& product, FunctionRef<bool()> make) {
  const fs::file_time_type start = fs::file_time_type::clock::now();
  wait_for_next_tick();
  if (!make()) return false;
  fs::last_write_time(product, start);
  return true;
}

[[noreturn]] void leave_to_compiler(const Command& words) {
  become(find_program(words[0]).value_or(words[0]), words);
}

bool compile_if_kernels(const Command& words, const Compilation& compilation,
                        bool define_launchers) {
  const ProgramScan found = compilation.source.empty() ? ProgramScan() : scan(compilation);
  if (!found.has_kernel_code()) leave_to_compiler(words);
  remove_abandoned_drafts(compilation.object.parent_path(), compilation.object.filename());
  return make_backdated(compilation.object, [&] {
    return compile_kernels(compilation, define_launchers, [&](const Command& tool) {
      return run_showing_missing_names(tool, found.paths());
    });
  });
}

bool compile(const Chip* chip, Command words) {
  const VendorFlags vendor(words);
  return compile_if_kernels(words, for_kernels(read_command(words), chip, vendor), true);
}

// The package has given the flags already, unless a condition has left it out of this build.
bool compile_direct(const Command& words) {
  if (std::ranges::count(words, "-DASCENDC_CPU_DEBUG=1") == 0) leave_to_compiler(words);
  return compile_if_kernels(words, read_command(words), false);
}

bool write_headers(const Chip* chip, const fs::path& folder, Command words) {
  const VendorFlags vendor(words);
  const auto divider = std::ranges::find(words, "--");
  Compilation common = for_kernels(read_command({words.begin(), divider}), chip, vendor);
  common.object = folder.string() + ".o";
  std::vector<Compilation> kernels;
  std::set<std::string> included;
  std::vector<fs::path> files;
  std::string rule = escaped_for_make(folder / kLaunchersHeader) + ":";
  for (auto source = divider; source != words.end() && ++source != words.end();) {
    common.source = fs::absolute(*source);
    const ProgramScan found = scan(common);
    if (found.has_kernel_code()) kernels.push_back(common);
    included.merge(found.launcher_headers());
    for (const auto& [file, contents] : found.files) {
      if (file.parent_path() == folder) continue;
      rule += " " + escaped_for_make(file);
      files.push_back(file);
    }
  }
  replace_file(folder.string() + ".d", rule + "\n");
  remove_abandoned_drafts(folder.parent_path(), common.object.filename());
  return make_backdated(folder / kLaunchersHeader, [&] {
    return write_launcher_headers(folder, kernels, included, [&](const Command& tool) {
      return run_showing_missing_names(tool, files);
    });
  });
}

bool list_chips() {
  const auto print = [&](std::string line) {
    for (const std::string& flag : kernel_flags(find_chip(line))) line += " " + flag;
    std::puts(line.c_str());
  };
  for (const Chip& chip : known_chips()) print(chip.name);
  for (int i = 0; i < kChipFamilyCount; ++i)
    print(profile_of(static_cast<ChipFamily>(i)).definition_name);
  return true;
}

bool dispatch(const Command& words) {
  if (words.size() > 2 && words[0] == "compile")
    return compile(chip_named(words[1]), {words.begin() + 2, words.end()});
  if (words.size() > 1 && words[0] == "direct")
    return compile_direct({words.begin() + 1, words.end()});
  if (words.size() > 3 && words[0] == "headers")
    return write_headers(chip_named(words[1]), words[2], {words.begin() + 3, words.end()});
  if (!words.empty() && words[0] == "bisheng") return run_bisheng({words.begin() + 1, words.end()});
  if (words.size() == 1 && words[0] == "chips") return list_chips();
  refuse("this program is for the SDK's CMake files: see foothill_add_kernels");
}

}  // namespace
}  // namespace foothill::cli

int main(int argc, char** argv) {
  return foothill::cli::run_main(1, [&] {
    return foothill::cli::dispatch({argv + 1, argv + argc}) ? 0 : 1;
  });
}
