#include "base/control_groups.h"

#include <algorithm>
#include <climits>
#include <fstream>

#include "base/arithmetic.h"

namespace foothill {
namespace {

// Gives 0 or less for a group that sets no limit.
using ReadLimit = int64_t (*)(const std::string& folder);

// Version 2 keeps both numbers in one file, and version 1 in two. Neither parses when unlimited.
int64_t processors_of_group(const std::string& folder) {
  int64_t allowed = 0;
  int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> allowed >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> allowed;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (allowed <= 0 || period <= 0) return 0;
  return std::min<int64_t>(ceil_div(allowed, period), INT_MAX);
}

int64_t bytes_of_group(const std::string& folder) {
  int64_t bytes = 0;
  if (std::ifstream(folder + "/memory.max") >> bytes) return bytes;
  // Version 1 also tells of the ancestors that a container cannot see.
  std::ifstream statistics(folder + "/memory.stat");
  for (std::string word; statistics >> word;) {
    if (word == "hierarchical_memory_limit" && statistics >> bytes) return bytes;
  }
  std::ifstream(folder + "/memory.limit_in_bytes") >> bytes;
  return bytes;
}

// A container often sees only its own group, at the top of the mount, so missing folders are usual.
std::optional<int64_t> tightest_limit(const std::string& root, const std::string& controller,
                                      ReadLimit limit_of) {
  std::optional<int64_t> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // id:controllers:path
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = "," + line.substr(first + 1, second - first - 1) + ",";
    const bool unified = controllers == ",,";
    if (!unified && controllers.find("," + controller + ",") == std::string::npos) continue;

    const std::string mount = root + "/sys/fs/cgroup" + (unified ? "" : "/" + controller);
    for (std::string group = line.substr(second + 1);; group.resize(group.rfind('/'))) {
      if (const int64_t limit = limit_of(mount + group); limit > 0) {
        tightest = std::min(limit, tightest.value_or(limit));
      }
      if (group.find('/') == std::string::npos) break;
    }
  }
  return tightest;
}

}  // namespace

std::optional<int> cpu_quota(const std::string& root) {
  return tightest_limit(root, "cpu", processors_of_group);
}

std::optional<uint64_t> memory_quota(const std::string& root) {
  return tightest_limit(root, "memory", bytes_of_group);
}

}  // namespace foothill
