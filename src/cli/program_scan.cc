#include "cli/program_scan.h"

#include <algorithm>

namespace foothill::cli {
namespace {

constexpr std::string_view kLauncherPrefix = "aclrtlaunch_";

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

bool ProgramScan::has_kernel_code() const {
  return any_file(*this, [](const SourceScan& scan) {
    return scan.has_kernel_words || std::ranges::any_of(scan.includes, is_kernel_header);
  });
}

bool ProgramScan::runs_kernels_directly() const {
  return any_file(*this, [](const SourceScan& scan) { return scan.has_direct_launch; });
}

bool ProgramScan::uses_launchers() const {
  return any_file(*this,
                  [](const SourceScan& scan) {
                    return std::ranges::any_of(scan.acl_names, [](const SourceScan::Name& name) {
                      return name.text == "ACLRT_LAUNCH_KERNEL" ||
                             name.text.starts_with(kLauncherPrefix);
                    });
                  }) ||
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

ProgramScan scan_program(const std::vector<fs::path>& sources,
                         const std::vector<fs::path>& include_folders) {
  const std::string sdk_headers = sdk_root() / "include/";
  ProgramScan program;
  std::set<fs::path> seen;
  for (std::vector<fs::path> pending = sources; !pending.empty();) {
    const fs::path file = pending.back();
    pending.pop_back();
    const fs::path real = fs::canonical(file);
    if (real.string().starts_with(sdk_headers) || !seen.insert(real).second) continue;
    std::vector<fs::path> folders = {file.parent_path()};
    folders.insert(folders.end(), include_folders.begin(), include_folders.end());
    const SourceScan& scan = program.files[file] = scan_source(read_file(file));
    for (const SourceScan::Name& header : scan.includes) {
      const auto found = std::ranges::find_if(folders, [&](const fs::path& folder) {
        return fs::is_regular_file(folder / header.text);
      });
      if (found != folders.end()) pending.push_back(*found / header.text);
    }
  }
  return program;
}

}  // namespace foothill::cli
