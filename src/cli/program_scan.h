// What a program's own files mention, found without the preprocessor.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "cli/files.h"
#include "cli/source_scan.h"

namespace foothill::cli {

struct ProgramScan {
  std::map<fs::path, SourceScan> files;
  std::set<fs::path> places_tried;  // For their headers, whether one was there or not.
  std::string digests;              // Of what was read.
  // No dependency file shows what .incbin reads, or what a __has_include of a macro looks for.
  bool has_unnamed_inputs = false;

  std::vector<fs::path> paths() const;  // Of `files`.
  bool has_kernel_code() const;
  bool runs_kernels_directly() const;  // With ICPU_RUN_KF.
  bool uses_launchers() const;         // ACLRT_LAUNCH_KERNEL, or the functions that it names.
  std::set<std::string> launcher_headers() const;
};

// The folders that the compiler's variables, such as CPATH, add to those of -I.
std::vector<fs::path> include_folders_in_environment();

// The sources, and the headers outside the SDK that they include.
ProgramScan scan_program(const std::vector<fs::path>& sources,
                         const std::vector<fs::path>& include_folders);

}  // namespace foothill::cli
