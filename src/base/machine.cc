#include "base/machine.h"

#include <pthread.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>

#include "base/control_groups.h"

namespace foothill {

#ifdef __x86_64__
namespace {

bool has_bits(uint64_t word, uint64_t bits) { return (word & bits) == bits; }

// Tests every extension that Highway lets the compiler use in a target. A virtual machine may hide
// any one of them. __builtin_cpu_supports knows too few, and with GCC 12 only two makers.
Simd simd_of_processor() {
  constexpr unsigned kBasicForAvx2 = bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT |
                                     bit_PCLMUL | bit_AES | bit_AVX | bit_F16C | bit_FMA |
                                     bit_OSXSAVE;
  constexpr unsigned kExtendedForAvx2 = bit_AVX2 | bit_BMI | bit_BMI2;
  constexpr unsigned kExtendedForAvx512 =
      bit_AVX512F | bit_AVX512CD | bit_AVX512VL | bit_AVX512DQ | bit_AVX512BW;
  constexpr unsigned kAvxRegisters = 0x06;
  constexpr unsigned kAvx512Registers = 0xE0;

  unsigned basic = 0;
  unsigned extended = 0;
  unsigned other = 0;
  __get_cpuid(1, &other, &other, &basic, &other);
  __get_cpuid_count(7, 0, &other, &extended, &other, &other);
  if (!has_bits(basic, kBasicForAvx2) || !has_bits(extended, kExtendedForAvx2))
    return Simd::kScalar;

  unsigned saved_by_system = 0;
  asm volatile("xgetbv" : "=a"(saved_by_system), "=d"(other) : "c"(0));
  if (!has_bits(saved_by_system, kAvxRegisters)) return Simd::kScalar;
  const bool avx512 =
      has_bits(extended, kExtendedForAvx512) && has_bits(saved_by_system, kAvx512Registers);
  return avx512 && FOOTHILL_ALL_SIMD_TARGETS ? Simd::kAvx512 : Simd::kAvx2;
}

}  // namespace
#endif

Simd best_simd() {
#ifdef __x86_64__
  static const Simd best = simd_of_processor();
  return best;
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
    __builtin_cpu_init();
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
