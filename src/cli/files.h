#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace foothill::cli {

namespace fs = std::filesystem;

// The SDK that this command is part of.
fs::path sdk_root();

std::string read_file(const fs::path& path);

// Readers see the old contents or the new, never a part.
void replace_file(const fs::path& path, const std::string& contents);

// False, and no failure, for a path that cannot be looked up.
bool is_file(const fs::path& path);

// The entries of a variable such as PATH. An empty entry is the working folder.
std::vector<fs::path> folders_in_variable(const char* name);

// A name beside `target` for a file or folder that is not whole yet. No name is used twice, so a
// compiler that outlives a killed build writes only where nobody will look. The name differs from
// the target's only in its extension, by which compilers name their side files (.gcno, .dwo).
class Draft {
 public:
  explicit Draft(fs::path target);
  ~Draft();  // Removes what was not committed.
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const fs::path& path() const { return path_; }
  void commit() const;

 private:
  fs::path target_;
  fs::path path_;
};

// Removes the drafts that killed commands left in `folder` for targets whose names start with
// `prefix`. No live command may be making such a target.
void remove_abandoned_drafts(const fs::path& folder, const std::string& prefix = "");

}  // namespace foothill::cli
