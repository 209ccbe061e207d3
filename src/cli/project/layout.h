// Which files of an operator project count. Its CMakeLists.txt files are not read.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/chip.h"
#include "cli/files.h"

namespace foothill::cli {

// Every path is absolute, and every list sorted.
class Layout {
 public:
  // `named` is the chip that the user chose, or null to take one from AddConfig. Fails if the
  // folder is no project.
  Layout(const fs::path& folder, const Chip* named);

  const fs::path& root() const { return root_; }
  const Chip& chip() const { return *chip_; }

  // The sources under a folder of the project, without other chips' archNN/.
  std::vector<fs::path> sources_under(const fs::path& folder) const;

  // op_api/ and op_kernel/ often have headers of one name, so the part that `file` is in, or is a
  // test of, comes first.
  std::vector<fs::path> include_folders_for(const fs::path& file) const;

  std::vector<fs::path> host_sources;  // op_host/, and op_graph/'s inference.
  std::vector<fs::path> front_end_sources;
  std::vector<fs::path> front_end_headers;
  std::vector<fs::path> kernel_sources;

  // For a message about something missing: "", or which folders were passed over for this chip.
  std::string skipped_text() const;

 private:
  std::vector<fs::path> files_under(const fs::path& folder, bool enter_tests) const;
  const Chip* chip_from_configs() const;

  fs::path root_;
  const Chip* chip_ = nullptr;
  std::vector<fs::path> include_folders_;
  mutable std::set<fs::path> skipped_;
};

// The words of a file, outside comments and literals.
std::set<std::string> words_in(const fs::path& file);

// Relative to the working folder, if it is inside that.
std::string shown(const fs::path& path);

}  // namespace foothill::cli
