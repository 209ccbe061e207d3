#pragma once

#include <ctime>
#include <set>
#include <string>

#include "cli/files.h"

namespace foothill::cli {

// The folder in the user's cache for one way of building a program. It is locked while this lives.
class CacheEntry {
 public:
  // `recipe` is all that decides the result apart from the contents of files.
  explicit CacheEntry(std::string recipe);
  ~CacheEntry();
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;

  const fs::path& folder() const { return folder_; }
  fs::path program() const { return folder_ / "program"; }

  bool is_up_to_date() const;

  void begin_build();
  // The program is up to date until one of `inputs` changes, appears or disappears.
  void finish_build(const std::set<fs::path>& inputs) const;

 private:
  fs::path manifest() const { return folder_ / "manifest"; }

  std::string recipe_;
  fs::path folder_;
  int lock_ = -1;
  timespec build_start_{};
};

}  // namespace foothill::cli
