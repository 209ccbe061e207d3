#include "kernels/amx_product.h"

#include <array>

#include "base/settings.h"
#include "kernels/bf16_instructions.h"

namespace foothill {

#ifdef __x86_64__
namespace {

// GCC's intrinsics take only literal tile numbers, and do not tell the compiler what they read.
struct AmxUnit {
  static void configure(const std::array<uint8_t, 8>& rows) {
    struct alignas(64) {
      uint8_t palette = 1;
      uint8_t reserved[15] = {};
      uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
      uint8_t rows[16] = {};
    } shapes;
    std::copy(rows.begin(), rows.end(), shapes.rows);
    asm volatile("ldtilecfg %0" : : "m"(shapes));
  }

  static void release() { asm volatile("tilerelease"); }

  template <int kTile>
  static void zero() {
    asm volatile("tilezero %%tmm%c0" : : "i"(kTile));
  }

  template <int kTile>
  static void load(const void* from, int64_t pitch) {
    asm volatile("tileloadd (%0,%1,1), %%tmm%c2" : : "r"(from), "r"(pitch), "i"(kTile) : "memory");
  }

  // For data that should not displace the rest of the first cache.
  template <int kTile>
  static void load_once(const void* from, int64_t pitch) {
    asm volatile("tileloaddt1 (%0,%1,1), %%tmm%c2"
                 :
                 : "r"(from), "r"(pitch), "i"(kTile)
                 : "memory");
  }

  template <int kTile>
  static void store(void* to, int64_t pitch) {
    asm volatile("tilestored %%tmm%c2, (%0,%1,1)" : : "r"(to), "r"(pitch), "i"(kTile) : "memory");
  }

  template <int kSums, int kLeft, int kRight>
  static void add_product() {
    asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(kSums), "i"(kLeft), "i"(kRight));
  }
};

}  // namespace

const TileKernels* amx_kernels() {
  static constexpr TileKernels kKernels = AmxProduct<AmxUnit>::kernels();
  return settings().simd == Simd::kAvx512 && may_use_amx() ? &kKernels : nullptr;
}
#else
const TileKernels* amx_kernels() { return nullptr; }
#endif

}  // namespace foothill
