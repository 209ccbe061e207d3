// The fused steps of Adam, AdamW and SGD.
#include <array>
#include <cmath>

#include "loops/elementwise/fill.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/rows/announce.h"
#include "loops/variants.h"
#include "opbase/steps.h"
#include "ops/optimiser/plans.h"
#include "ops/optimiser/single_number.h"
#include "ops/optimiser/updates.h"

namespace foothill {
namespace {

struct SignedScale : ComputesIn<double> {
  template <class T>
  T operator()(T scale, T sign) const {
    return scale * sign;
  }
};

struct AdamFactorsOfStep : ComputesIn<double> {
  static constexpr int kAttributes = 1;
  static constexpr double kNanoseconds = 40;
  template <class T>
  std::array<T, 3> operator()(T lr, T beta1, T beta2, T divisor, T steps_ahead, T step) const {
    step += steps_ahead;
    return {lr / (1 - std::pow(beta1, step)), 1 / std::sqrt(1 - std::pow(beta2, step)), divisor};
  }
};

// What gradients are divided by: the scale, whose sign changes for a search for the maximum.
Operand gradient_divisor(Steps& steps, const Operand* scale, bool maximize) {
  const Operand divisor = steps.temporary({}, ACL_DOUBLE);
  const Scalar sign = scalar_of(maximize ? -1.0 : 1.0);
  steps.add(scale != nullptr ? map<SignedScale>({single_number(*scale), sign}, {divisor})
                             : fill_with(divisor, sign));
  return divisor;
}

// The number of this step, counted from 1, is `step` plus `steps_ahead`.
Work plan_adam_step(const AdamState& state, const Operand& grad, const Operand& divisor,
                    const Operand& step, double steps_ahead, const AdamOptions& options) {
  for (const Operand* operand : {&state.exp_avg, &state.exp_avg_sq, state.max_exp_avg_sq, &grad}) {
    if (operand != nullptr) require_same_shape(*operand, state.param);
  }
  Steps steps;
  const auto factor = [&] { return steps.temporary({}, computing_type(state.param.dtype)); };
  const AdamFactors factors{factor(), factor(), factor()};
  steps.add(map<AdamFactorsOfStep>(
      {scalar_of(options.lr), scalar_of(options.beta1), scalar_of(options.beta2), divisor,
       scalar_of(steps_ahead), single_number(step)},
      {factors.step_size, factors.root_correction, factors.divisor}));
  steps.add(update_by_adam(state, grad, factors, options));
  return steps.finish();
}

// As in PyTorch, an indexed gradient is left unscaled. That comes after the update, which so uses
// a quotient that has not been rounded to the gradient's type.
Work unscale_gradient(const Operand& grad, const Operand* scale) {
  if (scale == nullptr) return announce_whole(grad, Usage::kRead);
  return in_turn({announce_whole(grad, Usage::kRead), announce_whole(grad, Usage::kWrite),
                  divide_in_place(grad, single_number(*scale))});
}

}  // namespace

Work plan_apply_adam_wv2(const Operand& param, const Operand& exp_avg, const Operand& exp_avg_sq,
                         const Operand* max_exp_avg_sq, const Operand& grad, const Operand& step,
                         float lr, float beta1, float beta2, float weight_decay, float eps,
                         bool amsgrad, bool maximize) {
  if (amsgrad && max_exp_avg_sq == nullptr) {
    fail(ACLNN_ERR_PARAM_NULLPTR, "maxExpAvgSq is null, but amsgrad needs it");
  }
  Steps steps;
  const Operand divisor = gradient_divisor(steps, nullptr, maximize);
  steps.add(plan_adam_step({param, exp_avg, exp_avg_sq, amsgrad ? max_exp_avg_sq : nullptr}, grad,
                           divisor, step, 1, {lr, beta1, beta2, weight_decay, eps, true}));
  return steps.finish();
}

Work plan_fused_adam(OperandList params, OperandList grads, OperandList exp_avgs,
                     OperandList exp_avg_sqs, OperandList max_exp_avg_sqs, OperandList state_steps,
                     const Operand* grad_scale, const Operand* found_inf, double lr, double beta1,
                     double beta2, double weight_decay, double eps, bool amsgrad, bool maximize) {
  const AdamOptions options{lr, beta1, beta2, weight_decay, eps, false};
  Steps steps;
  const Operand divisor = gradient_divisor(steps, grad_scale, maximize);
  const auto plan_member = [&](size_t i) {
    const AdamState state{params[i], exp_avgs[i], exp_avg_sqs[i],
                          amsgrad ? &max_exp_avg_sqs[i] : nullptr};
    return in_turn({plan_adam_step(state, grads[i], divisor, state_steps[i], 0, options),
                    unscale_gradient(grads[i], grad_scale)});
  };
  steps.add(for_each_member({{"params", params.size()},
                             {"grads", grads.size()},
                             {"expAvgs", exp_avgs.size()},
                             {"expAvgSqs", exp_avg_sqs.size()},
                             {"maxExpAvgSqs", (amsgrad ? max_exp_avg_sqs : params).size()},
                             {"stateSteps", state_steps.size()}},
                            plan_member));
  Work work = steps.finish();
  if (found_inf == nullptr) return work;
  work.run = [run = std::move(work.run), flag = single_number(*found_inf)](const Task& task) {
    if (number_in(task, flag) != 1) run(task);
  };
  return work;
}

Work plan_fused_sgd(OperandList params, OperandList grads, OperandList momentum_buffers,
                    const Operand* grad_scale, float weight_decay, float momentum, float lr,
                    float dampening, bool nesterov, bool maximize, bool is_first_step) {
  const bool has_buffers = momentum != 0;
  const SgdOptions options{weight_decay, momentum, lr, dampening, nesterov, is_first_step};
  Steps steps;
  const Operand divisor = gradient_divisor(steps, grad_scale, maximize);
  const auto plan_member = [&](size_t i) {
    const Operand* buffer = has_buffers ? &momentum_buffers[i] : nullptr;
    require_same_shape(grads[i], params[i]);
    std::vector<Work> parts;
    if (buffer != nullptr) {
      require_same_shape(*buffer, params[i]);
      if (!is_first_step) parts.push_back(announce_whole(*buffer, Usage::kRead));
      parts.push_back(announce_whole(*buffer, Usage::kWrite));
    }
    parts.push_back(update_by_sgd(params[i], grads[i], buffer, divisor, options));
    parts.push_back(unscale_gradient(grads[i], grad_scale));
    return in_turn(std::move(parts));
  };
  steps.add(for_each_member({{"params", params.size()},
                             {"grads", grads.size()},
                             {"momentumBuffers", (has_buffers ? momentum_buffers : params).size()}},
                            plan_member));
  return steps.finish();
}

}  // namespace foothill
