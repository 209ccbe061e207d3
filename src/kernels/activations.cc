#include "kernels/activations.h"

#include <cmath>
#include <limits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/activations.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/exp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Highway's functions promise nothing for NaN.
HWY_INLINE VFloat unless_nan(VFloat x, VFloat result) {
  return hn::IfThenElse(hn::IsNaN(x), x, result);
}

HWY_INLINE VFloat log(VFloat x) {
  const VFloat not_positive =
      hn::IfThenElse(x == all(0), all(-kInfinity), all(std::numeric_limits<float>::quiet_NaN()));
  const VFloat positive = hn::IfThenElse(x == all(kInfinity), x, hn::Log(Floats(), x));
  return hn::IfThenElse(x > all(0), positive, not_positive);
}

// Highway's sine and cosine hold up to 39000. Larger angles are rare, and go to the C library.
HWY_INLINE VFloat repair_large_angles(VFloat x, VFloat result, float (*exact)(float)) {
  constexpr float kLargest = 39000;
  if (HWY_LIKELY(hn::AllTrue(Floats(), hn::Abs(x) <= all(kLargest)))) return result;
  float angles[kLanes];
  float results[kLanes];
  hn::StoreU(x, Floats(), angles);
  hn::StoreU(result, Floats(), results);
  for (size_t i = 0; i < kLanes; ++i) {
    if (!(std::abs(angles[i]) <= kLargest)) results[i] = exact(angles[i]);
  }
  return hn::LoadU(Floats(), results);
}

// What Highway's sine and cosine may be given.
HWY_INLINE VFloat moderate(VFloat x) { return hn::IfThenElseZero(hn::Abs(x) <= all(39000), x); }

HWY_INLINE VFloat sigmoid(VFloat x) {
  const VFloat small = exp_of_small(hn::Neg(hn::Abs(x)));
  return hn::IfThenElse(x > all(0), all(1), small) / (all(1) + small);
}

HWY_INLINE VFloat hardsigmoid(VFloat x) {
  return hn::Neg(at_least(-6, hn::Neg(at_least(0, x + all(3))))) / all(6);
}

// The chance that a standard normal variable is below x.
HWY_INLINE VFloat normal_distribution(VFloat x) {
  // The tail over exp(-x^2 / 2), as a minimax polynomial in t with a relative error of 6.3e-8.
  const VFloat t = all(1) / hn::MulAdd(hn::Abs(x), all(0.25F), all(1));
  VFloat ratio = all(0.025176978F);
  for (const float term : {-0.15012076F, 0.29049003F, -0.19923674F, 0.19715F, 0.034935027F,
                           0.10321955F, 0.09859304F, 0.099792846F}) {
    ratio = hn::MulAdd(ratio, t, all(term));
  }
  const VFloat tail = ratio * t * exp_of_small(x * x * all(-0.5F));
  return hn::IfThenElse(x > all(0), all(1) - tail, tail);
}

template <Activation kFormula>
HWY_INLINE VFloat compute(VFloat x, VFloat a, VFloat b, VFloat c) {
  using enum Activation;
  const Floats d;
  switch (kFormula) {
    case kSqrt:
      return hn::Sqrt(x);
    case kLog:
      return log(x);
    case kExp:
      return exp(x);
    case kSin:
      return repair_large_angles(x, hn::Sin(d, moderate(x)), sinf);
    case kCos:
      return repair_large_angles(x, hn::Cos(d, moderate(x)), cosf);
    case kTanh:
      return unless_nan(x, hn::Tanh(d, hn::IfThenZeroElse(hn::IsNaN(x), x)));
    case kSigmoid:
      return sigmoid(x);
    case kSilu:
      return x * sigmoid(x);
    case kHardsigmoid:
      return hardsigmoid(x);
    case kHardswish:
      return x * hardsigmoid(x);
    case kGeluByTanh:  // (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel.
      return x * sigmoid(x * hn::MulAdd(x * x, all(0.071354816F), all(1.5957691F)));
    case kGeluByErf:
      return x * normal_distribution(x);
    case kLeakyRelu:
      return hn::IfThenElse(x > all(0), x, x * a);
    case kElu: {
      const VFloat scaled = x * c;
      // Beyond 20, the 1 or the exponential is all that counts.
      const auto is_near = hn::Abs(scaled) < all(20);
      const VFloat near = hn::Expm1(d, hn::IfThenElseZero(is_near, scaled));
      const VFloat below = hn::IfThenElse(is_near, near, exp(scaled) - all(1)) * (a * b);
      return hn::IfThenElse(x > all(0), x * b, below);
    }
    case kSoftplus: {
      const VFloat z = x * a;
      const VFloat curved = at_least(0, z) + hn::Log1p(d, exp_of_small(hn::Neg(hn::Abs(z))));
      return hn::IfThenElse(z > b, x, curved / a);
    }
  }
  return x;
}

template <Activation kFormula, bool kGates>
void apply(const Row& given) {
  const Row row = given;
  const VFloat a = all(row.attributes->get<float>(0));
  const VFloat b = all(row.attributes->get<float>(1));
  const VFloat c = all(row.attributes->get<float>(2));
  for (size_t at = 0; at < row.count * sizeof(float); at += sizeof(VFloat)) {
    prefetch<1>(row.in[0] + at, row.lead[0]);
    VFloat result = compute<kFormula>(load(Floats(), row.in[0] + at), a, b, c);
    if constexpr (kGates) result = result * load(Floats(), row.in[1] + at);
    store(result, row.out + at, row.stream);
  }
}

template <size_t... kFormulas>
RowKernel kernel_among(Activation formula, std::index_sequence<kFormulas...> /*all*/) {
  constexpr RowKernel kAll[] = {apply<static_cast<Activation>(kFormulas), false>...};
  return kAll[static_cast<int>(formula)];
}

RowKernel kernel_for(Activation formula) {
  return kernel_among(formula,
                      std::make_index_sequence<static_cast<int>(Activation::kSoftplus) + 1>());
}

RowKernel gate_for(Activation formula) {
  using enum Activation;
  if (formula == kSilu) return apply<kSilu, true>;
  return formula == kGeluByTanh ? apply<kGeluByTanh, true> : apply<kGeluByErf, true>;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

RowKernel activation_kernel(Activation formula) { return FOOTHILL_DISPATCH(kernel_for)(formula); }

RowKernel gate_kernel(Activation formula) { return FOOTHILL_DISPATCH(gate_for)(formula); }

}  // namespace foothill
#endif
