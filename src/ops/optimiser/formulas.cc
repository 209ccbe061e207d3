#include <array>

#include "loops/elementwise/vector_formula.h"
#include "ops/optimiser/updates.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/optimiser/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Each rate is 1 - beta, which keeps its precision in float32 where beta would not. With decoupled
// decay, `decay` is lr times the weight decay.
template <bool kDecoupled>
struct Amsgrad : OnFloats {
  static constexpr int kAttributes = 7;
  template <class T>
  std::array<T, 4> operator()(T param, T average, T square, T largest, T gradient, T step_size,
                              T root_correction, T rate1, T rate2, T decay, T eps,
                              T divisor) const {
    gradient = gradient * (1 / divisor);  // That division leaves the loop.
    if constexpr (kDecoupled) {
      param = param - param * decay;
    } else {
      gradient = gradient + param * decay;
    }
    average = average + (gradient - average) * rate1;
    square = square * (1 - rate2) + gradient * rate2 * gradient;
    largest = select(largest > square, largest, square);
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

bool scale_finite_floats(float* values, int64_t count, float factor) {
  LaneMask is_finite = Lanes(0) < 1;
  int64_t done = 0;
  for (; done + int64_t{kLanes} <= count; done += kLanes) {
    const Lanes some = hn::LoadU(Floats(), values + done);
    is_finite = both(is_finite, abs(some) < kInfinite);
    hn::StoreU((some * factor).raw, Floats(), values + done);
  }
  return scale_finite<float>(values + done, count - done, factor) &&
         hn::AllTrue(Floats(), is_finite);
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

bool scale_finite(float* values, int64_t count, float factor) {
  return FOOTHILL_DISPATCH(scale_finite_floats)(values, count, factor);
}

Work divide_in_place(const Operand& grad, const Operand& scale) {
  return map(FOOTHILL_FORMULA(Unscaled), {grad, scale}, {grad});
}

}  // namespace foothill
#endif
