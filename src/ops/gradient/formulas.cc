// The gradients of activation functions.
#include "loops/elementwise/vector_formula.h"
#include "loops/scalars.h"
#include "ops/gradient/plans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/gradient/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class T>
T conjugate(T x) {
  if constexpr (kIsComplex<T>) {
    return std::conj(x);
  } else {
    return x;
  }
}

struct ThresholdBackward : QuickOnReals {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T gradient, T x, T threshold) const {
    return select(x <= threshold, T(0), gradient);
  }
};

struct HardtanhBackward : QuickOnFloats {
  static constexpr int kAttributes = 2;
  template <class T>
  T operator()(T gradient, T x, T min, T max) const {
    return select(x <= min, T(0), select(x >= max, T(0), gradient));
  }
};

struct LeakyReluBackward : QuickOnFloats {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T gradient, T x, T slope) const {
    return select(x > 0, gradient, gradient * slope);
  }
};

struct EluBackward : OnFloats {
  static constexpr int kAttributes = 3;
  template <class T>
  T operator()(T gradient, T x, T alpha, T scale, T input_scale) const {
    return gradient * select(x > 0, scale, input_scale * alpha * scale * exp(x * input_scale));
  }
};

struct EluBackwardFromResult : OnFloats {
  static constexpr int kAttributes = 3;
  template <class T>
  T operator()(T gradient, T y, T alpha, T scale, T input_scale) const {
    return gradient * select(y > 0, scale, input_scale * (y + alpha * scale));
  }
};

struct SoftplusBackward : OnFloats {
  static constexpr int kAttributes = 2;
  template <class T>
  T operator()(T gradient, T x, T beta, T threshold) const {
    return select(x * beta > threshold, gradient, gradient * sigmoid(x * beta));
  }
};

struct SigmoidBackward : QuickOnFloatsAndComplex {
  template <class T>
  T operator()(T gradient, T y) const {
    return gradient * conjugate((T(1) - y) * y);
  }
};

struct TanhBackward : QuickOnFloatsAndComplex {
  template <class T>
  T operator()(T gradient, T y) const {
    return gradient * conjugate(T(1) - y * y);
  }
};

struct LogSigmoidBackward : OnFloats {
  template <class T>
  T operator()(T gradient, T x) const {
    return gradient * sigmoid(-x);
  }
};

// The buffer holds exp(-|x|).
struct LogSigmoidBackwardFromBuffer : OnFloats {
  template <class T>
  T operator()(T gradient, T x, T small) const {
    return gradient * (select(x < 0, T(1), small) / (1 + small));
  }
};

struct SiluBackward : OnFloatsAndComplex {
  template <class T>
  T operator()(T gradient, T x) const {
    const T gate = sigmoid(x);
    return gradient * gate * (T(1) + x * (T(1) - gate));
  }
};

struct HardsigmoidBackward : QuickOnFloats {
  template <class T>
  T operator()(T gradient, T x) const {
    return select(abs(x) < 3, gradient / 6, T(0));
  }
};

// At -3 and 3 this takes the slope of the curved part, and the second version that of the straight
// parts.
struct HardswishBackward : QuickOnFloats {
  template <class T>
  T operator()(T gradient, T x) const {
    return select(x < -3, T(0), select(x > 3, gradient, gradient * (x / 3 + 0.5)));
  }
};

struct HardswishBackwardV2 : QuickOnFloats {
  template <class T>
  T operator()(T gradient, T x) const {
    return select(x <= -3, T(0), select(x >= 3, gradient, gradient * (x / 3 + 0.5)));
  }
};

struct GeluBackwardByTanh : OnFloats {
  template <class T>
  T operator()(T gradient, T x) const {
    constexpr double kFactor = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    constexpr double kCubic = kFactor * 0.044715;
    // GELU is x sigmoid(u). The smaller of sigmoid(u) and 1 - sigmoid(u) does not cancel.
    const T tail = sigmoid(-abs(x * mul_add(x * x, kCubic, kFactor)));
    const T slope = tail * (1 - tail) * mul_add(x * x, 3 * kCubic, kFactor);
    return gradient * mul_add(x, slope, select(x > 0, 1 - tail, tail));
  }
};

struct GeluBackwardByErf : OnFloats {
  template <class T>
  T operator()(T gradient, T x) const {
    constexpr double kPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    return gradient * mul_add(x * kPeak, exp(x * x * -0.5), normal_distribution(x));
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/gradient/formula_plans.h"

namespace foothill {
namespace {

// With a negative factor, the sign of a result does not tell that of its input.
void require_invertible(const char* name, const Scalar& factor) {
  if (const auto value = value_of<double>(factor); value < 0) {
    refuse("{} is {}, but a gradient from the result needs at least 0", name, value);
  }
}

}  // namespace

Work plan_threshold_backward(const Operand& grad_output, const Operand& self,
                             const Scalar& threshold, Output grad_input) {
  return map(FOOTHILL_FORMULA(ThresholdBackward),
             {grad_output, self, as_bound("threshold", threshold, self.dtype)}, {grad_input});
}

Work plan_leaky_relu_backward(const Operand& grad_output, const Operand& self, const Scalar& slope,
                              bool self_is_result, Output grad_input) {
  if (self_is_result) require_invertible("slope", slope);
  return map(FOOTHILL_FORMULA(LeakyReluBackward), {grad_output, self, slope}, {grad_input});
}

Work plan_elu_backward(const Operand& grad_output, const Scalar& alpha, const Scalar& scale,
                       const Scalar& input_scale, bool is_result, const Operand& self_or_result,
                       Output grad_input) {
  if (is_result) require_invertible("alpha", alpha);
  return map(is_result ? FOOTHILL_FORMULA(EluBackwardFromResult) : FOOTHILL_FORMULA(EluBackward),
             {grad_output, self_or_result, alpha, scale, input_scale}, {grad_input});
}

Work plan_log_sigmoid_backward(const Operand& grad_output, const Operand& self,
                               const Operand& buffer, Output grad_input) {
  if (buffer.count() == 0) {
    return map(FOOTHILL_FORMULA(LogSigmoidBackward), {grad_output, self}, {grad_input});
  }
  require_same_shape(buffer, self);
  return map(FOOTHILL_FORMULA(LogSigmoidBackwardFromBuffer), {grad_output, self, buffer},
             {grad_input});
}

Work plan_gelu_backward_v2(const Operand& grad_output, const Operand& self,
                           std::string_view approximate, Output grad_input) {
  if (approximate == "tanh") return plan_gelu_backward(grad_output, self, grad_input);
  if (approximate != "none") {
    refuse(R"(approximate is "{}", but must be "none" or "tanh")", approximate);
  }
  return map(FOOTHILL_FORMULA(GeluBackwardByErf), {grad_output, self}, {grad_input});
}

}  // namespace foothill
#endif
