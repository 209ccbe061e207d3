// config.ini in a vendors/ folder, which says which package of custom operators wins.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/export.h"

namespace foothill {

constexpr const char* kPriorityFile = "config.ini";

class FOOTHILL_API LoadPriority {
 public:
  // Fails if the file is there but cannot be read. Warns of each line that has no effect.
  explicit LoadPriority(const std::filesystem::path& vendors);

  // Those after load_priority=, the winner first.
  const std::vector<std::string>& names() const { return names_; }

  // The file's contents with `name` as the winner. Its other lines and comments are kept.
  std::string contents_with_first(const std::string& name) const;

 private:
  void read_names(std::string_view list, const std::filesystem::path& vendors);

  std::vector<std::string> names_;
  std::string comment_;  // After the names.
  std::string other_lines_;
};

}  // namespace foothill
