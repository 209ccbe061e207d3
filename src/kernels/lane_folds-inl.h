// Combining the lanes of a vector. Included once for each SIMD target.
#if defined(FOOTHILL_KERNELS_LANE_FOLDS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_LANE_FOLDS_INL_H_
#undef FOOTHILL_KERNELS_LANE_FOLDS_INL_H_
#else
#define FOOTHILL_KERNELS_LANE_FOLDS_INL_H_
#endif

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

enum class LaneFold { kSum, kMax };

// It combines the two halves until one lane is left, which is the same order on every target.
template <LaneFold kFold, class D>
HWY_INLINE hn::TFromD<D> fold_halves([[maybe_unused]] D d, hn::Vec<D> vector) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(D()) > 1) {
    const hn::Half<D> half;
    const auto lower = hn::LowerHalf(half, vector);
    const auto upper = hn::UpperHalf(half, vector);
    return fold_halves<kFold>(
        half, kFold == LaneFold::kSum ? hn::Add(lower, upper) : hn::Max(lower, upper));
  }
#endif
  return hn::GetLane(vector);
}

// The sum of all lanes of kCount vectors, in that order too. It overwrites them.
template <int64_t kCount, class D>
HWY_INLINE hn::TFromD<D> sum_of_vectors(D d, hn::Vec<D>* vectors) {
  if constexpr (kCount == 1) {
    return fold_halves<LaneFold::kSum>(d, vectors[0]);
  } else {
#pragma GCC unroll 16
    for (int64_t i = 0; i < kCount / 2; ++i)
      vectors[i] = hn::Add(vectors[i], vectors[i + kCount / 2]);
    return sum_of_vectors<kCount / 2>(d, vectors);
  }
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
