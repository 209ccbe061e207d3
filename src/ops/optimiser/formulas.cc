#include <array>
#include <cstring>

#include "kernels/all_finite.h"
#include "loops/elementwise/vector_formula.h"
#include "ops/optimiser/updates.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/optimiser/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// By way of a reciprocal, which leaves the loop. Both numbers are first moved by a power of two if
// that reciprocal might overflow or be subnormal.
template <class T>
T divided(T x, T divisor) {
  const T shift =
      select(abs(divisor) < 0x1p-64, T(0x1p64), select(abs(divisor) > 0x1p64, T(0x1p-64), T(1)));
  return x * shift * (1 / (divisor * shift));
}

// Each rate is 1 - beta, which keeps its precision in float32 where beta would not. With decoupled
// decay, `decay` is lr times the weight decay.
template <bool kDecoupled>
struct Amsgrad : OnFloats {
  static constexpr int kAttributes = 7;
  template <class T>
  std::array<T, 4> operator()(T param, T average, T square, T largest, T gradient, T step_size,
                              T root_correction, T rate1, T rate2, T decay, T eps,
                              T divisor) const {
    gradient = divided(gradient, divisor);
    if constexpr (kDecoupled) {
      param = param - param * decay;
    } else {
      gradient = gradient + param * decay;
    }
    average = average + (gradient - average) * rate1;
    square = square * (1 - rate2) + gradient * rate2 * gradient;
    largest = larger(largest, square);
    return {param - step_size * average / (sqrt(largest) * root_correction + eps), average, square,
            largest};
  }
};

template <bool kDecoupled>
struct Adam : QuickOnFloats {
  static constexpr int kAttributes = 7;
  template <class T>
  std::array<T, 3> operator()(T param, T average, T square, T gradient, T step_size,
                              T root_correction, T rate1, T rate2, T decay, T eps,
                              T divisor) const {
    const auto all = Amsgrad<kDecoupled>()(param, average, square, T(0), gradient, step_size,
                                           root_correction, rate1, rate2, decay, eps, divisor);
    return {all[0], all[1], all[2]};
  }
};

struct Sgd : OnFloats {
  static constexpr int kAttributes = 3;
  template <class T>
  T operator()(T param, T gradient, T divisor, T decay, T lr) const {
    return param - lr * (gradient / divisor + param * decay);
  }
};

struct SgdWithMomentum : OnFloats {
  static constexpr int kAttributes = 6;
  template <class T>
  std::array<T, 2> operator()(T param, T gradient, T buffer, T divisor, T decay, T lr, T momentum,
                              T undamped, T is_nesterov) const {
    gradient = gradient / divisor + param * decay;
    buffer = buffer * momentum + gradient * undamped;
    return {param - lr * select(is_nesterov > 0, gradient + buffer * momentum, buffer), buffer};
  }
};

struct Unscaled : OnFloats {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T gradient, T scale) const {
    return gradient / scale;
  }
};

// A probe becomes NaN at a value that is not finite, and stays so.
template <class Step>
HWY_INLINE void scale_step(std::byte* at, VFloat factor, typename Step::Values& probes) {
  auto values = Step::load(at);
  for (size_t i = 0; i < Step::kVectors; ++i) {
    probes[i] = hn::Or(probes[i], values[i] - values[i]);
    values[i] = values[i] * factor;
  }
  Step::store(values, at, false);
}

template <aclDataType kDType>
bool scale_finite_as(std::byte* values, size_t count, float factor) {
  using Step = VectorStep<FormatOf<kDType>, 2>;
  const VFloat factors = Step::repeated(reinterpret_cast<const std::byte*>(&factor), false);
  const size_t bytes = count * Step::kElementBytes;
  const size_t whole = bytes - bytes % Step::kBytes;
  typename Step::Values probes = {all(0), all(0)};
  for (size_t at = 0; at < whole; at += Step::kBytes)
    scale_step<Step>(values + at, factors, probes);
  if (whole < bytes) {
    std::byte padded[Step::kBytes] = {};
    std::memcpy(padded, values + whole, bytes - whole);
    scale_step<Step>(padded, factors, probes);
    std::memcpy(values + whole, padded, bytes - whole);
  }
  return hn::AllFalse(Floats(), either(is_nan(Lanes(probes[0])), is_nan(Lanes(probes[1]))));
}

bool scale_finite_floats(aclDataType dtype, std::byte* values, size_t count, float factor) {
  if (dtype == ACL_BF16) return scale_finite_as<ACL_BF16>(values, count, factor);
  if (dtype == ACL_FLOAT16) return scale_finite_as<ACL_FLOAT16>(values, count, factor);
  return scale_finite_as<ACL_FLOAT>(values, count, factor);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

Work update_by_adam(const AdamState& state, const Operand& grad, const AdamFactors& factors,
                    const AdamOptions& options) {
  const bool decouples = options.decouples_decay;
  const Scalar rate1 = scalar_of(1 - options.beta1);
  const Scalar rate2 = scalar_of(1 - options.beta2);
  const Scalar decay = scalar_of(options.weight_decay * (decouples ? options.lr : 1));
  const Scalar eps = scalar_of(options.eps);
  const auto& [step_size, root_correction, divisor] = factors;
  const auto& [param, average, square, largest] = state;
  if (largest == nullptr) {
    return map(decouples ? FOOTHILL_FORMULA(Adam<true>) : FOOTHILL_FORMULA(Adam<false>),
               {param, average, square, grad, step_size, root_correction, rate1, rate2, decay, eps,
                divisor},
               {param, average, square});
  }
  return map(decouples ? FOOTHILL_FORMULA(Amsgrad<true>) : FOOTHILL_FORMULA(Amsgrad<false>),
             {param, average, square, *largest, grad, step_size, root_correction, rate1, rate2,
              decay, eps, divisor},
             {param, average, square, *largest});
}

Work update_by_sgd(const Operand& param, const Operand& grad, const Operand* buffer,
                   const Operand& divisor, const SgdOptions& options) {
  const Scalar decay = scalar_of(options.weight_decay);
  const Scalar lr = scalar_of(options.lr);
  if (buffer == nullptr)
    return map(FOOTHILL_FORMULA(Sgd), {param, grad, divisor, decay, lr}, {param});
  const bool is_first = options.is_first_step;
  return map(FOOTHILL_FORMULA(SgdWithMomentum),
             {param, grad, is_first ? Input(scalar_of(0.0)) : Input(*buffer), divisor, decay, lr,
              scalar_of(options.momentum), scalar_of(is_first ? 1 : 1 - options.dampening),
              scalar_of(options.nesterov)},
             {param, *buffer});
}

bool scale_finite(aclDataType dtype, std::byte* values, int64_t count, double factor) {
  if (dtype != ACL_DOUBLE) {
    return FOOTHILL_DISPATCH(scale_finite_floats)(dtype, values, count, static_cast<float>(factor));
  }
  auto* doubles = reinterpret_cast<double*>(values);
  const bool is_finite = all_finite(doubles, count);
  for (int64_t i = 0; i < count; ++i) doubles[i] *= factor;
  return is_finite;
}

Work divide_in_place(const Operand& grad, const Operand& scale) {
  return map(FOOTHILL_FORMULA(Unscaled), {grad, scale}, {grad});
}

}  // namespace foothill
#endif
