#pragma once

#include <map>
#include <set>
#include <string>

#include "cli/file_stamp.h"

namespace foothill::cli {

// The folder in the user's cache for one way of building. It is locked while this lives. Other
// programs must write only Drafts there, since they may outlive the lock.
class CacheEntry {
 public:
  // Builds with the same `recipe` take each other's place.
  explicit CacheEntry(const std::string& recipe);
  ~CacheEntry();
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;

  const fs::path& folder() const { return folder_; }
  fs::path program() const { return folder_ / "program"; }

  // `state` is all that decides the result, apart from the recipe and the inputs.
  bool is_up_to_date(const std::string& state) const;

  // The program is up to date until an input changes, appears or disappears, also during the build.
  // The first call takes the inputs that are known beforehand, and the second takes the rest.
  void begin_build(const std::set<fs::path>& inputs = {});
  void finish_build(const std::string& state, const std::set<fs::path>& inputs);

 private:
  fs::path manifest() const { return folder_ / "manifest"; }

  fs::path folder_;
  int lock_ = -1;
  Moment build_start_;
  std::map<fs::path, std::string> stamps_;
};

}  // namespace foothill::cli
