#include "cli/program_scan.h"

#include <algorithm>
#include <optional>

#include "cli/digest.h"
#include "cli/source_files.h"

namespace foothill::cli {
namespace {

template <class Test>
bool any_file(const ProgramScan& program, const Test& test) {
  return std::ranges::any_of(program.files, [&](const auto& file) { return test(file.second); });
}

bool is_kernel_header(const SourceScan::Name& header) {
  static const std::set<fs::path> kHeaders = {"kernel_operator.h", "kernel_utils.h",
                                              "matmul_intf.h", "tikicpulib.h"};
  return kHeaders.contains(fs::path(header.text).filename());
}

}  // namespace

std::vector<fs::path> ProgramScan::paths() const {
  std::vector<fs::path> all;
  all.reserve(files.size());
  for (const auto& [file, scan] : files) all.push_back(file);
  return all;
}

bool ProgramScan::has_kernel_code() const {
  return any_file(*this, [](const SourceScan& scan) {
    return scan.has_kernel_words || std::ranges::any_of(scan.includes, is_kernel_header);
  });
}

bool ProgramScan::runs_kernels_directly() const {
  return any_file(*this, [](const SourceScan& scan) { return scan.has_direct_launch; });
}

bool ProgramScan::uses_launchers() const {
  return any_file(*this, [](const SourceScan& scan) { return scan.calls_launcher; }) ||
         !launcher_headers().empty();
}

std::set<std::string> ProgramScan::launcher_headers() const {
  std::set<std::string> headers;
  for (const auto& [file, scan] : files) {
    for (const SourceScan::Name& header : scan.includes) {
      if (header.text.starts_with(kLauncherPrefix) && header.text.find('/') == std::string::npos)
        headers.insert(header.text);
    }
  }
  return headers;
}

std::vector<fs::path> include_folders_in_environment() {
  std::vector<fs::path> folders;
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"}) {
    std::ranges::move(folders_in_variable(name), std::back_inserter(folders));
  }
  return folders;
}

ProgramScan scan_program(const std::vector<fs::path>& sources,
                         const std::vector<fs::path>& include_folders) {
  const std::string sdk_headers = sdk_root() / "include/";
  std::vector<fs::path> folders(1);  // The first is that of the file being read.
  folders.insert(folders.end(), include_folders.begin(), include_folders.end());
  std::ranges::move(include_folders_in_environment(), std::back_inserter(folders));

  ProgramScan program;
  const auto find = [&](const std::string& header) -> std::optional<fs::path> {
    for (const fs::path& folder : folders) {
      program.places_tried.insert(folder / header);
      if (is_file(folder / header)) return folder / header;
    }
    return std::nullopt;
  };
  std::set<fs::path> seen;
  for (std::vector<fs::path> pending = sources; !pending.empty();) {
    const fs::path file = pending.back();
    pending.pop_back();
    const fs::path real = fs::canonical(file);
    if (real.string().starts_with(sdk_headers) || !seen.insert(real).second) continue;
    std::string contents = read_file(file);
    program.digests += digest_of(contents);
    if (contents.find(".incbin") != std::string::npos) program.has_unnamed_inputs = true;
    // Whether the encoding will do is for the compiler to say.
    std::erase(contents, '\0');
    const SourceScan& scan = program.files[file] = scan_source(source_text(contents, file));
    if (scan.probes_unknown_header) program.has_unnamed_inputs = true;
    folders[0] = file.parent_path();
    for (const SourceScan::Name& header : scan.includes) {
      if (const std::optional<fs::path> found = find(header.text)) pending.push_back(*found);
    }
    for (const std::string& header : scan.probed_headers) find(header);
  }
  return program;
}

}  // namespace foothill::cli
