#include "kernels/tile_product.h"

#include <bit>

#include "kernels/bf16_instructions.h"
#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tile_product.cc"
#include <hwy/foreach_target.h>

#include "kernels/tile_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct MultiplyAdd {
  static constexpr int64_t kPerWord = 1;
  static HWY_INLINE VFloat add(VFloat sums, VFloat left, VFloat right) {
    return hn::MulAdd(left, right, sums);
  }
};

const TileKernels* for_floats() {
  static constexpr TileKernels kKernels = register_tile_kernels<MultiplyAdd>();
  return &kKernels;
}

#if HWY_TARGET == HWY_AVX3
// As an intrinsic, it would let the compiler use the extension anywhere in the shared loop.
struct DotOfPairs {
  static constexpr int64_t kPerWord = 2;
  static HWY_INLINE VFloat add(VFloat sums, VFloat left, VFloat right) {
    __m512 raw = sums.raw;
    asm("vdpbf16ps %2, %1, %0" : "+v"(raw) : "v"(left.raw), "v"(right.raw));
    return VFloat{raw};
  }
};

const TileKernels* for_pairs() {
  static constexpr TileKernels kKernels = register_tile_kernels<DotOfPairs>();
  return has_bf16_dots() ? &kKernels : nullptr;
}
#else
const TileKernels* for_pairs() { return nullptr; }
#endif

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

bool suits_bf16_instructions(MagnitudeRange left, MagnitudeRange right, int64_t depth) {
  constexpr int kFractionBits = 7;
  constexpr int kBias = 127;
  const auto lowest = [](MagnitudeRange range) {
    return ((range.below_least + 1) >> kFractionBits) - kBias;
  };
  const auto highest = [](MagnitudeRange range) {
    return (range.greatest >> kFractionBits) - kBias;
  };
  const bool are_normal = std::min(lowest(left), lowest(right)) > -kBias &&
                          std::max(highest(left), highest(right)) <= kBias;
  // Every sum is a multiple of the product of the factors' last places.
  const int last_place = lowest(left) + lowest(right) - 2 * kFractionBits;
  const int bound = highest(left) + highest(right) + 2 +
                    static_cast<int>(std::bit_width(static_cast<uint64_t>(depth)));
  return are_normal && last_place > -kBias && bound < kBias;
}

const TileKernels& float_tile_kernels() { return *FOOTHILL_DISPATCH(for_floats)(); }

const TileKernels* bf16_dot_kernels() { return FOOTHILL_DISPATCH(for_pairs)(); }

const TileKernels* bf16_tile_kernels() {
  if (const TileKernels* amx = amx_kernels()) return amx;
  return has_fast_bf16_dots() ? bf16_dot_kernels() : nullptr;
}

}  // namespace foothill
#endif
