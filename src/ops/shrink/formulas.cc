// The shrinks and their gradient. Each has kernels of its own for FLOAT, FLOAT16 and BF16, which
// compare with lambda in float32 and convert no more than they must.
#include <cmath>

#include "loops/elementwise/vector_formula.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/shrink/plans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/shrink/formulas.cc"
#include <hwy/foreach_target.h>

#include "kernels/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct Shrink
    : ComputesIn<OwnKernel<ACL_FLOAT>, OwnKernel<ACL_FLOAT16>, OwnKernel<ACL_BF16>, double> {
  static constexpr int kAttributes = 1;
};

template <aclDataType kDType>
using CodeOf = std::conditional_t<kDType == ACL_FLOAT, int32_t, int16_t>;

HWY_INLINE float lambda_of(const Blocks& blocks, int inputs) {
  return load_unaligned<float>(blocks.operands[1 + inputs].data);
}

// The bits of the largest magnitude of `dtype` that is at most lambda, or -1 if there is none.
int32_t top_of_band(aclDataType dtype, float lambda) {
  if (lambda < 0) return -1;
  const auto exact = static_cast<int32_t>(std::bit_cast<uint32_t>(lambda) & ~kFloatSignBit);
  if (dtype != ACL_FLOAT16) return dtype == ACL_BF16 ? exact >> 16 : exact;
  const uint16_t nearest = float_to_half(std::bit_cast<float>(exact));
  return half_to_float(nearest) > lambda ? nearest - 1 : nearest;
}

// Lambda must be finite, and neither negative nor -0.
struct Softshrink : Shrink {
  template <class T>
  T operator()(T x, T lambda) const {
    return std::abs(x) <= lambda ? 0 : x - std::copysign(lambda, x);
  }

  struct OnVectors {
    VFloat lambda;

    HWY_INLINE VFloat operator()(VFloat x) const {
      // In this order, a zero is subtracted from itself and so loses its sign.
      return x - hn::Min(lambda, hn::Max(hn::Neg(lambda), x));
    }
  };

  template <aclDataType kDType>
  static void run_blocks(const Blocks& blocks) {
    map_float_blocks<kDType>(blocks, OnVectors{hn::Set(Floats(), lambda_of(blocks, 1))});
  }
};

struct Hardshrink : Shrink {
  template <class T>
  T operator()(T x, T lambda) const {
    return std::abs(x) <= lambda ? 0 : x;
  }

  // Magnitudes are ordered like their bits, and NaN is the largest.
  template <class Code>
  struct OnCodes {
    using D = hn::ScalableTag<Code>;

    hn::Vec<D> band;

    HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> x) const {
      return hn::IfThenElseZero((x & hn::Set(D(), hwy::LimitsMax<Code>())) > band, x);
    }
  };

  template <aclDataType kDType>
  static void run_blocks(const Blocks& blocks) {
    using Code = CodeOf<kDType>;
    const auto band = static_cast<Code>(top_of_band(kDType, lambda_of(blocks, 1)));
    map_raw_blocks<Code, 1>(blocks, OnCodes<Code>{hn::Set(hn::ScalableTag<Code>(), band)});
  }
};

template <bool kNanIsOutside>
struct PassOutsideBand : Shrink {
  template <class T>
  T operator()(T value, T x, T lambda) const {
    return std::abs(x) > lambda || (kNanIsOutside && std::isnan(x)) ? value : 0;
  }

  template <class Code>
  struct OnCodes {
    using D = hn::ScalableTag<Code>;

    // A shift that takes infinity to the largest code makes NaN wrap round and compare as small.
    hn::Vec<D> shift;
    hn::Vec<D> shifted_band;

    HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> value, hn::Vec<D> x) const {
      const hn::RebindToUnsigned<D> wrapping;
      const auto shifted = hn::BitCast(wrapping, x & hn::Set(D(), hwy::LimitsMax<Code>())) +
                           hn::BitCast(wrapping, shift);
      return hn::IfThenElseZero(hn::BitCast(D(), shifted) > shifted_band, value);
    }
  };

  template <aclDataType kDType>
  static void run_blocks(const Blocks& blocks) {
    using Code = CodeOf<kDType>;
    constexpr int32_t kInfinity = kDType == ACL_FLOAT16 ? 0x7C00
                                  : kDType == ACL_BF16  ? 0x7F80
                                                        : kFloatInfinityBits;
    constexpr Code kShift = kNanIsOutside ? 0 : hwy::LimitsMax<Code>() - kInfinity;
    const hn::ScalableTag<Code> d;
    const auto band = static_cast<Code>(top_of_band(kDType, lambda_of(blocks, 2)) + kShift);
    map_raw_blocks<Code, 2>(blocks, OnCodes<Code>{hn::Set(d, kShift), hn::Set(d, band)});
  }
};
using Gradient = PassOutsideBand<false>;
// PyTorch's formula passes the gradient where self is NaN, though its vector loop does not.
using PyTorchsGradient = PassOutsideBand<true>;

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

// What elements of `dtype` are compared with. PyTorch rounds it to their type.
Scalar threshold_for(const Rules& rules, aclDataType dtype, const Scalar& lambd) {
  const Scalar own = converted(lambd, dtype == ACL_DOUBLE ? ACL_DOUBLE : ACL_FLOAT);
  if (std::isnan(value_of<double>(own))) refuse("lambd is nan, but must be a number");
  return rules.follows_pytorch() ? converted(own, dtype) : own;
}

}  // namespace

Work plan_softshrink(const Operand& self, const Scalar& lambd, Output out) {
  const auto lambda = value_of<double>(lambd);
  if (!(lambda >= 0)) refuse("lambd is {}, but must be at least 0", lambda);
  const auto band = static_cast<float>(std::abs(lambda));
  // With nothing outside the band, the two shrinks are the same.
  return map(std::isinf(band) ? FOOTHILL_FORMULA(Hardshrink) : FOOTHILL_FORMULA(Softshrink),
             {self, scalar_of(band)}, {out});
}

Work plan_hardshrink(const Rules& rules, const Operand& self, const Scalar& lambd, Output out) {
  return map(FOOTHILL_FORMULA(Hardshrink), {self, threshold_for(rules, self.dtype, lambd)}, {out});
}

Work plan_hard_shrink_grad(const Operand& grad_output, const Operand& self, double lambd,
                           Output out) {
  require_same_dtype(self, grad_output);
  require_same_dtype(out.given_or(self.shape(), self.dtype), grad_output);
  require_same_shape(self, grad_output);
  if (std::isnan(lambd)) refuse("lambd is nan, but must be a number");
  return map(FOOTHILL_FORMULA(Gradient), {grad_output, self, scalar_of(static_cast<float>(lambd))},
             {out.like(grad_output)});
}

Work plan_hardshrink_backward(const Rules& rules, const Operand& grad_output, const Operand& self,
                              const Scalar& lambd, Output grad_input) {
  const aclDataType common =
      grad_output.dtype == self.dtype
          ? self.dtype
          : computing_type(promoted(std::array<Input, 2>{grad_output, self}));
  return map(
      rules.follows_pytorch() ? FOOTHILL_FORMULA(PyTorchsGradient) : FOOTHILL_FORMULA(Gradient),
      {grad_output, self, threshold_for(rules, common, lambd)}, {grad_input});
}

Work plan_softshrink_backward(const Rules& rules, const Operand& grad_output, const Operand& self,
                              const Scalar& lambd, Output grad_input) {
  return plan_hardshrink_backward(rules, grad_output, self, lambd, grad_input);
}

}  // namespace foothill
#endif
