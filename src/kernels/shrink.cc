#include "kernels/shrink.h"

#include <cmath>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/shrink.cc"
#include <hwy/foreach_target.h>

#include "base/dtype.h"
#include "kernels/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct Softshrink {
  VFloat lambda;

  HWY_INLINE VFloat operator()(VFloat x) const {
    return hn::IfThenZeroElse(hn::Abs(x) <= lambda, x - hn::CopySignToAbs(lambda, x));
  }
};

// Magnitudes are ordered like their bits, so nothing has to be converted.
template <class T>
struct PassOutsideBand {
  using D = hn::ScalableTag<T>;
  static constexpr T kLargest = hwy::LimitsMax<T>();

  // The shift takes infinity to kLargest, so that NaN wraps round and compares as small.
  hn::Vec<D> shift;
  hn::Vec<D> shifted_band;

  HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> value, hn::Vec<D> x) const {
    const hn::RebindToUnsigned<D> wrapping;
    const auto shifted =
        hn::BitCast(wrapping, x & hn::Set(D(), kLargest)) + hn::BitCast(wrapping, shift);
    return hn::IfThenElseZero(hn::BitCast(D(), shifted) > shifted_band, value);
  }
};

// Unlike a gradient, x itself is kept where it is NaN.
template <class T>
struct KeepOutsideBand {
  using D = hn::ScalableTag<T>;

  hn::Vec<D> band;

  HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> x) const {
    return hn::IfThenElseZero((x & hn::Set(D(), hwy::LimitsMax<T>())) > band, x);
  }
};

// The bits of the largest magnitude of `dtype` that is at most lambda, or -1 if there is none.
int32_t top_of_band(aclDataType dtype, float lambda) {
  if (lambda < 0) return -1;
  const auto exact = static_cast<int32_t>(std::bit_cast<uint32_t>(lambda) & ~kFloatSignBit);
  if (dtype != ACL_FLOAT16) return dtype == ACL_BF16 ? exact >> 16 : exact;
  const uint16_t nearest = float_to_half(std::bit_cast<float>(exact));
  return half_to_float(nearest) > lambda ? nearest - 1 : nearest;
}

template <aclDataType kDType, class T, T kInfinity>
void pass_outside_band(const Row& row) {
  using Formula = PassOutsideBand<T>;
  constexpr T kShift = Formula::kLargest - kInfinity;
  const typename Formula::D d;
  const auto band = static_cast<T>(top_of_band(kDType, row.attributes->get<float>(0)) + kShift);
  map_raw_row<T, 2>(row, Formula{hn::Set(d, kShift), hn::Set(d, band)});
}

template <aclDataType kDType, class T>
void hardshrink(const Row& row) {
  const auto band = static_cast<T>(top_of_band(kDType, row.attributes->get<float>(0)));
  map_raw_row<T, 1>(row, KeepOutsideBand<T>{hn::Set(hn::ScalableTag<T>(), band)});
}

RowKernel hardshrink_kernel(aclDataType dtype) {
  if (dtype == ACL_FLOAT16) return hardshrink<ACL_FLOAT16, int16_t>;
  return dtype == ACL_BF16 ? hardshrink<ACL_BF16, int16_t> : hardshrink<ACL_FLOAT, int32_t>;
}

RowKernel softshrink_kernel(aclDataType dtype) { return UnaryFloatKernels<Softshrink>::of(dtype); }

// With no shift, NaN stays the largest magnitude.
template <aclDataType kDType, class T, T kInfinity>
RowKernel pass_outside_band_of(bool nan_is_outside) {
  return nan_is_outside ? pass_outside_band<kDType, T, hwy::LimitsMax<T>()>
                        : pass_outside_band<kDType, T, kInfinity>;
}

RowKernel pass_outside_band_kernel(aclDataType dtype, bool nan_is_outside) {
  if (dtype == ACL_FLOAT16)
    return pass_outside_band_of<ACL_FLOAT16, int16_t, 0x7C00>(nan_is_outside);
  if (dtype == ACL_BF16) return pass_outside_band_of<ACL_BF16, int16_t, 0x7F80>(nan_is_outside);
  return pass_outside_band_of<ACL_FLOAT, int32_t, kFloatInfinityBits>(nan_is_outside);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

Pipeline softshrink_pipeline(aclDataType dtype, float lambda) {
  Pipeline pipeline(bits_of(dtype), 1, std::abs(lambda));  // The kernel needs -0 as +0.
  pipeline.add(FOOTHILL_DISPATCH(softshrink_kernel)(dtype), bits_of(dtype));
  return pipeline;
}

Pipeline hardshrink_pipeline(aclDataType dtype, float lambda) {
  Pipeline pipeline(bits_of(dtype), 1, lambda);
  pipeline.add(FOOTHILL_DISPATCH(hardshrink_kernel)(dtype), bits_of(dtype));
  return pipeline;
}

Pipeline pass_outside_band_pipeline(aclDataType dtype, float lambda, bool nan_is_outside) {
  Pipeline pipeline(bits_of(dtype), 2, lambda);
  pipeline.add(FOOTHILL_DISPATCH(pass_outside_band_kernel)(dtype, nan_is_outside), bits_of(dtype));
  return pipeline;
}

}  // namespace foothill
#endif
