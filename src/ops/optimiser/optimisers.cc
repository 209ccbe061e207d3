// The fused steps of AdamW and SGD.
#include <array>
#include <cmath>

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

struct BiasCorrections : ComputesIn<double> {
  static constexpr int kAttributes = 1;
  static constexpr double kNanoseconds = 40;
  template <class T>
  std::array<T, 2> operator()(T lr, T beta1, T beta2, T steps_ahead, T step) const {
    step += steps_ahead;
    return {lr / (1 - std::pow(beta1, step)), 1 / std::sqrt(1 - std::pow(beta2, step))};
  }
};

// The number of this step, counted from 1, is `step` plus `steps_ahead`.
Work plan_adam_step(const AdamState& state, const Operand& grad, const Operand& step,
                    double steps_ahead, const AdamOptions& options) {
  for (const Operand* operand : {&state.exp_avg, &state.exp_avg_sq, state.max_exp_avg_sq, &grad}) {
    if (operand != nullptr) require_same_shape(*operand, state.param);
  }
  Steps steps;
  const Operand step_size = steps.temporary({}, computing_type(state.param.dtype));
  const Operand root_correction = steps.temporary({}, step_size.dtype);
  steps.add(
      map<BiasCorrections>({scalar_of(options.lr), scalar_of(options.beta1),
                            scalar_of(options.beta2), scalar_of(steps_ahead), single_number(step)},
                           {step_size, root_correction}));
  steps.add(update_by_adam(state, grad, step_size, root_correction, options));
  return steps.finish();
}

// As in PyTorch, an indexed gradient is unscaled where it lies.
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
  return plan_adam_step({param, exp_avg, exp_avg_sq, amsgrad ? max_exp_avg_sq : nullptr}, grad,
                        step, 1, {lr, beta1, beta2, weight_decay, eps, maximize, true});
}

Work plan_fused_sgd(OperandList params, OperandList grads, OperandList momentum_buffers,
                    const Operand* grad_scale, float weight_decay, float momentum, float lr,
                    float dampening, bool nesterov, bool maximize, bool is_first_step) {
  const bool has_buffers = momentum != 0;
  const SgdOptions options{weight_decay, momentum, lr,           dampening,
                           nesterov,     maximize, is_first_step};
  const auto plan_member = [&](size_t i) {
    const Operand* buffer = has_buffers ? &momentum_buffers[i] : nullptr;
    require_same_shape(grads[i], params[i]);
    std::vector<Work> steps{unscale_gradient(grads[i], grad_scale)};
    if (buffer != nullptr) {
      require_same_shape(*buffer, params[i]);
      if (!is_first_step) steps.push_back(announce_whole(*buffer, Usage::kRead));
      steps.push_back(announce_whole(*buffer, Usage::kWrite));
    }
    steps.push_back(update_by_sgd(params[i], grads[i], buffer, options));
    return in_turn(std::move(steps));
  };
  return for_each_member({{"params", params.size()},
                          {"grads", grads.size()},
                          {"momentumBuffers", (has_buffers ? momentum_buffers : params).size()}},
                         plan_member);
}

}  // namespace foothill
