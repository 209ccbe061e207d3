#include "base/machine.h"

#include <pthread.h>
#include <unistd.h>
#include <array>

#include <algorithm>
#include <climits>
#include <fstream>

#include "base/arithmetic.h"

namespace foothill {
namespace {

// Version 2 keeps both numbers in one file, and version 1 in two. Neither parses when unlimited.
std::optional<int> quota_of_group(const std::string& folder) {
  int64_t allowed = 0;
  int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> allowed >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> allowed;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (allowed <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<int64_t>(ceil_div(allowed, period), INT_MAX));
}

}  // namespace

Simd best_simd() {
#ifdef __x86_64__
  __builtin_cpu_init();
  // Every processor with these also has the rest of what Highway's targets assume.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (!avx2) return Simd::kScalar;
  return avx512 && FOOTHILL_ALL_SIMD_TARGETS ? Simd::kAvx512 : Simd::kAvx2;
#else
  return Simd::kNeon;
#endif
}

uint64_t physical_memory_bytes() {
  static const auto bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return bytes;
}

bool exceeds_cache(double bytes) {
  // A larger cache than this is shared with many cores that are not ours.
  static constexpr int64_t kLargestShare = int64_t{32} << 20;
  static const int64_t cache = [] {
    const int64_t reported = sysconf(_SC_LEVEL3_CACHE_SIZE);
#ifdef __x86_64__
    // On Intel's servers that cache is no faster than memory.
    if (reported > kLargestShare && __builtin_cpu_is("intel")) return kLargestShare / 4;
#endif
    return reported > 0 ? std::min(reported, kLargestShare) : kLargestShare;
  }();
  return bytes > static_cast<double>(cache);
}

std::optional<int> cpu_quota(const std::string& root) {
  std::optional<int> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // id:controllers:path
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = "," + line.substr(first + 1, second - first - 1) + ",";
    const bool unified = controllers == ",,";
    if (!unified && controllers.find(",cpu,") == std::string::npos) continue;

    const std::string mount = root + (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    for (std::string group = line.substr(second + 1);; group.resize(group.rfind('/'))) {
      if (const auto quota = quota_of_group(mount + group)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
      if (group.find('/') == std::string::npos) break;
    }
  }
  return tightest;
}

std::string thread_name() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

}  // namespace foothill
