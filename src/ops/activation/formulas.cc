// Activation functions and their gradients.
#include "loops/elementwise/vector_formula.h"
#include "loops/scalars.h"
#include "ops/activation/gates.h"
#include "ops/activation/plans.h"
#include "ops/activation/prelu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/activation/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// It takes a shorter step than a selection does.
HWY_INLINE Lanes zero_where(LaneMask condition, Lanes x) {
  return hn::IfThenZeroElse(condition, x.raw);
}
template <class T>
T zero_where(bool condition, T x) {
  return condition ? 0 : x;
}

struct Relu : QuickOnReals {
  static constexpr bool kRounds = false;
  template <class T>
  T operator()(T x) const {
    return zero_where(x <= 0, x);
  }
};

struct Threshold : OnReals {
  static constexpr int kAttributes = 2;
  template <class T>
  T operator()(T x, T threshold, T value) const {
    return x <= threshold ? value : x;
  }
};

struct LeakyRelu : QuickOnFloats {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T slope) const {
    return select(x > 0, x, x * slope);
  }
};

struct Prelu : QuickOnFloats {
  template <class T>
  T operator()(T x, T slope) const {
    return LeakyRelu()(x, slope);
  }
};

// The second result is what the element adds to the gradient of its slope.
struct PreluBackward : OnFloats {
  template <class T>
  std::array<T, 2> operator()(T gradient, T x, T slope) const {
    return {select(x > 0, gradient, gradient * slope), zero_where(x > 0, x * gradient)};
  }
};

struct Elu : OnFloats {
  static constexpr int kAttributes = 3;
  template <class T>
  T operator()(T x, T alpha, T scale, T input_scale) const {
    return select(x > 0, x * scale, expm1(x * input_scale) * (alpha * scale));
  }
};

struct Softplus : OnFloats {
  static constexpr int kAttributes = 2;
  template <class T>
  T operator()(T x, T beta, T threshold) const {
    return select(x * beta > threshold, x, softplus(x * beta) / beta);
  }
};

struct Sigmoid : OnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return sigmoid(x);
  }
};

struct LogSigmoid : OnFloats {
  template <class T>
  T operator()(T x) const {
    return -softplus(-x);
  }
};

struct LogSigmoidAndBuffer : OnFloats {
  template <class T>
  std::array<T, 2> operator()(T x) const {
    return {LogSigmoid()(x), exp(-abs(x))};
  }
};

struct Silu : OnFloatsAndComplex {
  template <class T>
  T operator()(T x) const {
    return x * sigmoid(x);
  }
};

struct Hardsigmoid : QuickOnFloats {
  template <class T>
  T operator()(T x) const {
    return at_most(6, at_least(0, x + 3)) / 6;
  }
};

struct Hardswish : QuickOnFloats {
  template <class T>
  T operator()(T x) const {
    return x * Hardsigmoid()(x);
  }
};

// (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel.
struct GeluByTanh : OnFloats {
  template <class T>
  T operator()(T x) const {
    constexpr double kFactor = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return x * sigmoid(x * mul_add(x * x, kFactor * 0.044715, kFactor));
  }
};

struct GeluByErf : OnFloats {
  template <class T>
  T operator()(T x) const {
    return x * normal_distribution(x);
  }
};

struct Mish : OnFloats {
  template <class T>
  T operator()(T x) const {
    return x * tanh(softplus(x));
  }
};

struct MishBackward : OnFloats {
  template <class T>
  T operator()(T gradient, T x) const {
    const T t = tanh(softplus(x));
    return gradient * (t + x * sigmoid(x) * (1 - t * t));
  }
};

struct SigmoidGate : OnFloats {
  template <class T>
  T operator()(T x, T other) const {
    return sigmoid(x) * other;
  }
};

struct SigmoidGateBackward : OnFloats {
  template <class T>
  std::array<T, 2> operator()(T gradient, T x, T other) const {
    const T gate = sigmoid(x);
    return {gradient * other * gate * (1 - gate), gradient * gate};
  }
};

struct SiluGate : OnFloats {
  template <class T>
  T operator()(T x, T other) const {
    return Silu()(x) * other;
  }
};

template <class Gelu>
struct GeluGate : OnFloats {
  template <class T>
  std::array<T, 2> operator()(T x, T other) const {
    const T gelu = Gelu()(x);
    return {gelu * other, gelu};
  }
};
using GateByTanh = GeluGate<GeluByTanh>;
using GateByErf = GeluGate<GeluByErf>;

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/activation/formula_plans.h"

namespace foothill {

bool is_by_tanh(int64_t approximate) {
  if (approximate != 0 && approximate != 1) {
    refuse("approximate is {}, but must be 0 (erf) or 1 (tanh)", approximate);
  }
  return approximate == 1;
}

Work plan_threshold(const Operand& self, const Scalar& threshold, const Scalar& value, Output out) {
  return map(FOOTHILL_FORMULA(Threshold),
             {self, as_bound("threshold", threshold, self.dtype), value}, {out});
}

Work plan_gelu_v2(const Operand& self, int64_t approximate, Output out) {
  return map(is_by_tanh(approximate) ? FOOTHILL_FORMULA(GeluByTanh) : FOOTHILL_FORMULA(GeluByErf),
             {self}, {out});
}

Work plan_celu(const Operand& self, const Scalar& alpha, Output out) {
  const auto real = value_of<double>(alpha);
  if (real == 0) refuse("alpha is 0, but x is divided by it");
  return plan_elu(self, alpha, scalar_of(1.0), scalar_of(1 / real), out);
}

Work plan_log_sigmoid_forward(const Operand& self, Output out, Output buffer) {
  if (buffer.given_or(self.shape(), self.dtype).count() == 0) return plan_log_sigmoid(self, out);
  return map(FOOTHILL_FORMULA(LogSigmoidAndBuffer), {self}, {out, buffer});
}

const Formula& prelu() { return FOOTHILL_FORMULA(Prelu); }

const Formula& prelu_backward() { return FOOTHILL_FORMULA(PreluBackward); }

const Formula& sigmoid_gate() { return FOOTHILL_FORMULA(SigmoidGate); }

const Formula& sigmoid_gate_backward() { return FOOTHILL_FORMULA(SigmoidGateBackward); }

const Formula& silu_gate() { return FOOTHILL_FORMULA(SiluGate); }

const Formula& gelu_gate(int64_t approximate) {
  return is_by_tanh(approximate) ? FOOTHILL_FORMULA(GateByTanh) : FOOTHILL_FORMULA(GateByErf);
}

}  // namespace foothill
#endif
