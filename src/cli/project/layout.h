// Which files of an operator project count.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/chip.h"
#include "cli/files.h"

namespace foothill::cli {

// A project is one or more operator folders, which are those with an op_host/ or an op_kernel/.
// Every path is absolute, and every list sorted within a folder.
class Layout {
 public:
  // Each of `folders` is an operator folder, or holds some. `named` is the chip that the user
  // chose, or null to take one from AddConfig. Fails if they are no project.
  Layout(const std::vector<std::string>& folders, const Chip* named);

  // The first folder that was given.
  const fs::path& root() const { return root_; }
  const Chip& chip() const { return *chip_; }

  std::vector<fs::path> operator_folders() const;
  // The one that holds `file`, or else the first.
  const fs::path& operator_folder_of(const fs::path& file) const { return folder_of(file).root; }

  // The sources under a folder of the project, without other chips' archNN/.
  std::vector<fs::path> sources_under(const fs::path& folder) const;

  // op_api/ and op_kernel/ often have headers of one name, so the part that `file` is in, or is a
  // test of, comes first.
  std::vector<fs::path> include_folders_for(const fs::path& file) const;
  // For a header that is nowhere else: the same part of the other operator folders, and the folders
  // that hold those.
  std::vector<fs::path> last_include_folders_for(const fs::path& file) const;

  std::vector<fs::path> host_sources;  // op_host/, and op_graph/'s inference.
  std::vector<fs::path> front_end_sources;
  std::vector<fs::path> front_end_headers;
  std::vector<fs::path> kernel_sources;  // With the neighbours' whose names no earlier folder has.

  // For a message about something missing: "", or which folders were passed over for this chip.
  std::string skipped_text() const;

 private:
  struct Folder {
    fs::path root;
    bool is_built;  // Or else it is a neighbour, which only lends headers and kernels.
    std::vector<fs::path> include_folders = {};
  };

  void add_folder(const fs::path& root, bool is_built);
  void read(Folder& folder);
  const Folder& folder_of(const fs::path& file) const;
  std::vector<fs::path> files_under(const fs::path& folder, bool enter_tests) const;
  const Chip* chip_from_configs() const;

  fs::path root_;
  const Chip* chip_ = nullptr;
  std::vector<Folder> folders_;  // Those that are built come first.
  std::set<fs::path> libraries_;
  mutable std::set<fs::path> skipped_;
};

// The words of a file, outside comments and literals.
std::set<std::string> words_in(const fs::path& file);

// Relative to the working folder, if it is inside that.
std::string shown(const fs::path& path);

}  // namespace foothill::cli
