#include "base/machine.h"

#include <pthread.h>
#include <unistd.h>
#include <array>

#include <algorithm>

#include "base/control_groups.h"

namespace foothill {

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
  static const uint64_t bytes =
      std::min(static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
               memory_quota().value_or(UINT64_MAX));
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

std::string thread_name() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

}  // namespace foothill
