// The terms of the element-wise losses, and their gradients. A gradient's last input is the share
// of one term in the loss.
#include "loops/elementwise/vector_formula.h"
#include "loops/tensor_or.h"
#include "ops/loss/elementwise_loss.h"
#include "ops/loss/plans.h"
#include "ops/loss/squared_errors.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/loss/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

struct OfGradient : OnFloats {
  static constexpr int kAttributes = 1;
};

// The second term puts back what the subtraction rounded away, which squaring would double.
struct SquaredError : OnFloats {
  template <class T>
  T operator()(T x, T y) const {
    const T error = x - y;
    const T x_part = error + y;
    const T lost = (x - x_part) + ((x_part - error) - y);
    return select(abs(error) < 0x1p63, mul_add(error, error, (error + error) * lost),
                  error * error);
  }
};

struct SquaredErrorGradient : OfGradient {
  template <class T>
  T operator()(T gradient, T x, T y, T share) const {
    return (x - y) * (2 * share) * gradient;
  }
};

// With a beta of 0, this is the absolute error.
struct SmoothError : OnFloats {
  static constexpr int kAttributes = 1;
  template <class T>
  T operator()(T x, T y, T beta) const {
    const T error = abs(x - y);
    return select(error < beta, error / beta * error * 0.5, error - beta * 0.5);
  }
};

struct SmoothErrorGradient : OnFloats {
  static constexpr int kAttributes = 2;
  template <class T>
  T operator()(T gradient, T x, T y, T beta, T share) const {
    const T error = x - y;
    const T sign = select(error > 0, T(1), select(error < 0, T(-1), error));
    return select(abs(error) < beta, error / beta, sign) * share * gradient;
  }
};

struct SoftMargin : OnFloats {
  template <class T>
  T operator()(T x, T y) const {
    return softplus(-x * y);
  }
};

struct SoftMarginGradient : OfGradient {
  template <class T>
  T operator()(T gradient, T x, T y, T share) const {
    return -y * sigmoid(-x * y) * share * gradient;
  }
};

// log(1 - x). The second term puts back what the subtraction rounded away.
template <class T>
T log_of_complement(T x) {
  const T rest = 1 - x;
  return log(rest) + select(rest > 0, (1 - rest - x) / rest, T(0));
}

struct BinaryEntropy : OnFloats {
  template <class T>
  T operator()(T x, T y, T weight) const {
    constexpr float kLowestLog = -100;
    return ((y - 1) * at_least(kLowestLog, log_of_complement(x)) -
            y * at_least(kLowestLog, log(x))) *
           weight;
  }
};

struct BinaryEntropyGradient : OfGradient {
  template <class T>
  T operator()(T gradient, T x, T y, T weight, T share) const {
    constexpr float kLeastDivisor = 1e-12F;
    return (x - y) / at_least(kLeastDivisor, (1 - x) * x) * weight * share * gradient;
  }
};

// Each class has a term of its own, so nothing cancels for a confident and right answer.
struct LogitEntropy : OnFloats {
  template <class T>
  T operator()(T x, T y, T weight, T positive_weight) const {
    const T tail = softplus(-abs(x));
    return ((1 - y) * (at_least(0, x) + tail) + positive_weight * y * (at_least(0, -x) + tail)) *
           weight;
  }
};

struct LogitEntropyGradient : OfGradient {
  template <class T>
  T operator()(T gradient, T x, T y, T weight, T positive_weight, T share) const {
    // The lesser of the two chances is found first, since 1 less the greater would cancel.
    const T lesser = sigmoid(-abs(x));
    const T chance = select(x > 0, 1 - lesser, lesser);
    const T other_chance = select(x > 0, lesser, 1 - lesser);
    return ((1 - y) * chance - positive_weight * y * other_chance) * weight * share * gradient;
  }
};

struct Divergence : OnFloats {
  template <class T>
  T operator()(T x, T y) const {
    return y * (select(abs(y) <= 0, T(0), log(y)) - x);
  }
};

struct DivergenceOfLogs : OnFloats {
  template <class T>
  T operator()(T x, T y) const {
    return exp(y) * (y - x);
  }
};

// It takes x only for its shape.
struct DivergenceGradient : OnFloats {
  static constexpr int kAttributes = 2;
  template <class T>
  T operator()(T gradient, T /*x*/, T y, T is_log, T share) const {
    return -select(is_log > 0, exp(y), y) * share * gradient;
  }
};

struct DivergenceTargetGradient : OnFloats {
  static constexpr int kAttributes = 2;
  template <class T>
  T operator()(T gradient, T x, T y, T is_log, T share) const {
    const T of_probability = select(abs(y) <= 0, T(0), log(y) + 1 - x);
    return select(is_log > 0, exp(y) * (y + 1 - x), of_probability) * share * gradient;
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

Scalar checked_beta(float beta) {
  if (!(beta >= 0)) refuse("beta is {}, but must be at least 0", beta);
  return scalar_of(beta);
}

}  // namespace

Work map_squared_errors(const Operand& self, const Operand& target, const Operand& out) {
  return map(FOOTHILL_FORMULA(SquaredError), {self, target}, {out});
}

Work plan_mse_loss_backward(const Operand& grad_output, const Operand& self, const Operand& target,
                            int64_t reduction, Output grad_input) {
  const LossGradient gradient(grad_output, {&self, &target}, reduction);
  return gradient.plan(FOOTHILL_FORMULA(SquaredErrorGradient),
                       {grad_output, self, target, gradient.share()}, self, grad_input);
}

Work plan_smooth_l1_loss(const Operand& self, const Operand& target, int64_t reduction, float beta,
                         Output out) {
  return plan_loss(FOOTHILL_FORMULA(SmoothError), {self, target, checked_beta(beta)}, reduction,
                   out);
}

Work plan_smooth_l1_loss_backward(const Operand& grad_output, const Operand& self,
                                  const Operand& target, int64_t reduction, float beta,
                                  Output grad_input) {
  const LossGradient gradient(grad_output, {&self, &target}, reduction);
  return gradient.plan(FOOTHILL_FORMULA(SmoothErrorGradient),
                       {grad_output, self, target, checked_beta(beta), gradient.share()}, self,
                       grad_input);
}

Work plan_l1_loss(const Operand& self, const Operand& target, int64_t reduction, Output out) {
  return plan_smooth_l1_loss(self, target, reduction, 0, out);
}

Work plan_l1_loss_backward(const Operand& grad_output, const Operand& self, const Operand& target,
                           int64_t reduction, Output grad_input) {
  return plan_smooth_l1_loss_backward(grad_output, self, target, reduction, 0, grad_input);
}

Work plan_soft_margin_loss(const Operand& self, const Operand& target, int64_t reduction,
                           Output out) {
  return plan_loss(FOOTHILL_FORMULA(SoftMargin), {self, target}, reduction, out);
}

Work plan_soft_margin_loss_backward(const Operand& grad_output, const Operand& self,
                                    const Operand& target, int64_t reduction, Output grad_input) {
  const LossGradient gradient(grad_output, {&self, &target}, reduction);
  return gradient.plan(FOOTHILL_FORMULA(SoftMarginGradient),
                       {grad_output, self, target, gradient.share()}, self, grad_input);
}

Work plan_binary_cross_entropy(const Operand& self, const Operand& target, const Operand* weight,
                               int64_t reduction, Output out) {
  return plan_loss(FOOTHILL_FORMULA(BinaryEntropy), {self, target, tensor_or(weight, 1)}, reduction,
                   out);
}

Work plan_binary_cross_entropy_backward(const Operand& grad_output, const Operand& self,
                                        const Operand& target, const Operand* weight,
                                        int64_t reduction, Output grad_input) {
  const LossGradient gradient(grad_output, {&self, &target, weight}, reduction);
  return gradient.plan(FOOTHILL_FORMULA(BinaryEntropyGradient),
                       {grad_output, self, target, tensor_or(weight, 1), gradient.share()}, self,
                       grad_input);
}

Work plan_binary_cross_entropy_with_logits(const Operand& self, const Operand& target,
                                           const Operand* weight, const Operand* pos_weight,
                                           int64_t reduction, Output out) {
  return plan_loss(FOOTHILL_FORMULA(LogitEntropy),
                   {self, target, tensor_or(weight, 1), tensor_or(pos_weight, 1)}, reduction, out);
}

Work plan_binary_cross_entropy_with_logits_backward(const Operand& grad_output, const Operand& self,
                                                    const Operand& target, const Operand* weight,
                                                    const Operand* pos_weight, int64_t reduction,
                                                    Output grad_input) {
  const LossGradient gradient(grad_output, {&self, &target, weight, pos_weight}, reduction);
  return gradient.plan(
      FOOTHILL_FORMULA(LogitEntropyGradient),
      {grad_output, self, target, tensor_or(weight, 1), tensor_or(pos_weight, 1), gradient.share()},
      self, grad_input);
}

Work plan_kl_div(const Operand& self, const Operand& target, int64_t reduction, bool log_target,
                 Output out) {
  return plan_loss(log_target ? FOOTHILL_FORMULA(DivergenceOfLogs) : FOOTHILL_FORMULA(Divergence),
                   {self, target}, reduction, out);
}

Work plan_kl_div_backward(const Operand& grad_output, const Operand& self, const Operand& target,
                          int64_t reduction, bool log_target, Output grad_input) {
  const LossGradient gradient(grad_output, {&self, &target}, reduction);
  return gradient.plan(FOOTHILL_FORMULA(DivergenceGradient),
                       {grad_output, self, target, scalar_of(log_target), gradient.share()}, self,
                       grad_input);
}

Work plan_kl_div_target_backward(const Operand& grad_output, const Operand& self,
                                 const Operand& target, int64_t reduction, bool log_target,
                                 Output grad_target) {
  const LossGradient gradient(grad_output, {&self, &target}, reduction);
  return gradient.plan(FOOTHILL_FORMULA(DivergenceTargetGradient),
                       {grad_output, self, target, scalar_of(log_target), gradient.share()}, target,
                       grad_target);
}

}  // namespace foothill
#endif
