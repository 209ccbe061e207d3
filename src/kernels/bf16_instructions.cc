#include "kernels/bf16_instructions.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace foothill {

#ifdef __x86_64__
namespace {

struct CpuidLeaf {
  CpuidLeaf(unsigned leaf, unsigned part) { __get_cpuid_count(leaf, part, &a, &b, &c, &d); }

  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
};

}  // namespace

bool has_bf16_dots() {
  constexpr unsigned kAvx512Bf16 = 1U << 5;
  static const bool has = CpuidLeaf(7, 0).a >= 1 && (CpuidLeaf(7, 1).a & kAvx512Bf16) != 0;
  return has;
}

bool has_fast_bf16_dots() {
  static const bool has = has_bf16_dots() && CpuidLeaf(0, 0).b != signature_INTEL_ebx;
  return has;
}

bool may_use_amx() {
  constexpr unsigned kTilesAndBf16 = 1U << 24 | 1U << 22;
  constexpr long kRequestPermission = 0x1023;
  constexpr long kTileData = 18;
  static const bool may = (CpuidLeaf(7, 0).d & kTilesAndBf16) == kTilesAndBf16 &&
                          syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
  return may;
}
#else
bool has_bf16_dots() { return false; }
bool has_fast_bf16_dots() { return false; }
bool may_use_amx() { return false; }
#endif

}  // namespace foothill
