// The batch norm and its gradient, whole and in the parts that several devices combine.
#include <array>
#include <cmath>

#include "loops/elementwise/copy.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/reduce/sums.h"
#include "loops/rows/announce.h"
#include "ops/norm/channel_steps.h"
#include "ops/norm/plans.h"
#include "ops/norm/shapes.h"

namespace foothill {
namespace {

struct InverseDeviation : ComputesIn<double> {
  template <class T>
  T operator()(T squares, T count, T eps) const {
    return squares == 0 && eps == 0 ? 0 : 1 / std::sqrt(squares / count + eps);
  }
};

struct RunningInverseDeviation : ComputesIn<double> {
  template <class T>
  T operator()(T variance, T eps) const {
    return 1 / std::sqrt(variance + eps);
  }
};

struct RunningMean : ComputesIn<double> {
  template <class T>
  T operator()(T old, T mean, T momentum) const {
    return momentum * mean + (1 - momentum) * old;
  }
};

struct RunningVariance : ComputesIn<double> {
  template <class T>
  T operator()(T old, T squares, T count, T momentum) const {
    return RunningMean()(old, squares / (count - 1), momentum);
  }
};

// A device that had no elements adds nothing, whatever its statistics hold.
struct ShareOfMean : ComputesIn<double> {
  template <class T>
  T operator()(T mean, T count, T total) const {
    return count == 0 ? 0 : mean * count / total;
  }
};

struct ShareOfSquares : ComputesIn<double> {
  template <class T>
  T operator()(T mean, T invstd, T count, T whole_mean, T eps) const {
    const T distance = mean - whole_mean;
    return count == 0 ? 0 : (1 / (invstd * invstd) - eps + distance * distance) * count;
  }
};

Scalar elements_per_channel(const Operand& x) {
  return scalar_of(x.count() > 0 ? x.count() / x.dims[1] : 0);
}

const Operand& per_channel(Output output, const Operand& x) {
  return output.with_shape(check_channels(x, {}), computing_type(x.dtype),
                           "an entry for each channel");
}

const Operand& needed(const Operand* operand, const char* name, bool training) {
  if (operand == nullptr) {
    fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but it is needed when training is {}", name,
         training);
  }
  return *operand;
}

Operand inverse_deviation(Steps& steps, const Moments& moments, const Input& count, double eps) {
  const Operand invstd = steps.temporary(moments.mean.shape(), ACL_DOUBLE);
  steps.add(map<InverseDeviation>({moments.squares, count, scalar_of(eps)}, {invstd}));
  return invstd;
}

Operand running_inverse_deviation(Steps& steps, const Operand& variance, double eps) {
  const Operand invstd = steps.temporary(variance.shape(), ACL_DOUBLE);
  steps.add(map<RunningInverseDeviation>({variance, scalar_of(eps)}, {invstd}));
  return invstd;
}

void update_running_statistics(Steps& steps, const Moments& moments, const Input& count,
                               double momentum, const Operand* mean, const Operand* variance) {
  if (mean != nullptr) {
    steps.add(map<RunningMean>({*mean, moments.mean, scalar_of(momentum)}, {*mean}));
  }
  if (variance != nullptr) {
    steps.add(map<RunningVariance>({*variance, moments.squares, count, scalar_of(momentum)},
                                   {*variance}));
  }
}

void announce_each(Steps& steps, std::initializer_list<const Operand*> operands, Usage use) {
  for (const Operand* operand : operands) {
    if (operand != nullptr) steps.add(announce_whole(*operand, use));
  }
}

// In evaluation, PyTorch's own saved statistics are empty.
void save_statistic(Steps& steps, const Operand& values, Output output, const Operand& x,
                    bool training) {
  const Operand& given = output.given_or(values.shape(), computing_type(x.dtype));
  if (training || given.count() > 0) steps.add(plan_copy(values, per_channel(output, x)));
}

void write_weight_gradients(Steps& steps, const PlaneSums& sums, const Operand& invstd,
                            const Operand* of_weight, const Operand* of_bias) {
  if (of_weight != nullptr) steps.add(product_in_double(sums.centred, invstd, *of_weight));
  if (of_bias != nullptr) steps.add(plan_copy(sums.plain, *of_bias));
}

Operand total_count(Steps& steps, const Operand& counts) {
  const Operand total = steps.temporary({}, ACL_DOUBLE);
  steps.add(sum_along(counts, Axes::kAll, total));
  return total;
}

}  // namespace

Work plan_batch_norm(const Operand& input, const Operand* weight, const Operand* bias,
                     const Operand* running_mean, const Operand* running_var, bool training,
                     double momentum, double eps, Output out, Output save_mean,
                     Output save_invstd) {
  check_channels(input, {weight, bias, running_mean, running_var});
  const Operand& result = out.like(input);
  Steps steps;
  const auto normalise = [&](const Operand& mean, const Operand& invstd) {
    normalise_channels(steps, input, mean, invstd, weight, bias, result);
    save_statistic(steps, mean, save_mean, input, training);
    save_statistic(steps, invstd, save_invstd, input, training);
  };
  announce_each(steps, {running_mean, running_var}, Usage::kRead);
  if (training) {
    const Moments moments = channel_moments(steps, input);
    const Scalar count = elements_per_channel(input);
    announce_each(steps, {running_mean, running_var}, Usage::kWrite);
    update_running_statistics(steps, moments, count, momentum, running_mean, running_var);
    normalise(moments.mean, inverse_deviation(steps, moments, count, eps));
  } else {
    const Operand& mean = needed(running_mean, "runningMean", false);
    normalise(mean,
              running_inverse_deviation(steps, needed(running_var, "runningVar", false), eps));
  }
  return steps.finish();
}

Work plan_batch_norm_backward(const Operand& grad_out, const Operand& input, const Operand* weight,
                              const Operand* running_mean, const Operand* running_var,
                              const Operand* save_mean, const Operand* save_invstd, bool training,
                              double eps, const BoolArray& output_mask, Output grad_input,
                              Output grad_weight, Output grad_bias) {
  const Operand& mean =
      training ? needed(save_mean, "saveMean", true) : needed(running_mean, "runningMean", false);
  const Operand& spread =
      training ? needed(save_invstd, "saveInvstd", true) : needed(running_var, "runningVar", false);
  const auto channels = check_channels(input, {weight, &mean, &spread});
  require_same_shape(grad_out, input);
  const NormGradients out =
      masked_gradients(output_mask, input, channels, grad_input, grad_weight, grad_bias);
  Steps steps;
  announce_each(steps, {&mean, &spread}, Usage::kRead);
  const Operand invstd = training ? spread : running_inverse_deviation(steps, spread, eps);
  if (training || out.weight != nullptr || out.bias != nullptr) {
    const PlaneSums sums = sum_plane_gradients(steps, Planes::kChannels, grad_out, input, mean);
    write_weight_gradients(steps, sums, invstd, out.weight, out.bias);
    if (training && out.input != nullptr) {
      write_plane_gradients(
          steps, Planes::kChannels, grad_out, input,
          {mean, invstd, weight, sums, tensor_or(weight, 1), elements_per_channel(input)},
          *out.input);
    }
  }
  if (!training && out.input != nullptr) {
    const Operand factors = steps.temporary(channels, ACL_DOUBLE);
    steps.add(product_in_double(invstd, tensor_or(weight, 1), factors));
    scale_channels(steps, grad_out, factors, *out.input);
  }
  return steps.finish();
}

Work plan_batch_norm_stats(const Operand& input, double eps, Output mean, Output invstd) {
  const Operand& means = per_channel(mean, input);
  Steps steps;
  const Moments moments = channel_moments(steps, input);
  steps.add(plan_copy(moments.mean, means));
  steps.add(plan_copy(inverse_deviation(steps, moments, elements_per_channel(input), eps),
                      per_channel(invstd, input)));
  return steps.finish();
}

Work plan_batch_norm_gather_stats_with_counts(const Operand& input, const Operand& mean,
                                              const Operand& invstd, const Operand* running_mean,
                                              const Operand* running_var, double momentum,
                                              double eps, const Operand& counts, Output mean_all,
                                              Output invstd_all) {
  const auto channels = check_channels(input, {running_mean, running_var});
  require_rank(counts, 1, "[devices]");
  for (const Operand* statistic : {&mean, &invstd}) {
    require_shape(*statistic, std::array{counts.dims[0], channels[0]},
                  "a row for each entry of counts, and an entry for each channel");
  }
  Steps steps;
  const Operand total = total_count(steps, counts);
  const Operand each_count = with_new_axis(counts, 1);
  const Operand shares = steps.temporary(mean.shape(), ACL_DOUBLE);
  const Moments all{steps.temporary(channels, ACL_DOUBLE), steps.temporary(channels, ACL_DOUBLE)};
  steps.add(map<ShareOfMean>({mean, each_count, total}, {shares}));
  steps.add(sum_along(shares, 1, all.mean));
  steps.add(map<ShareOfSquares>({mean, invstd, each_count, all.mean, scalar_of(eps)}, {shares}));
  steps.add(sum_along(shares, 1, all.squares));
  update_running_statistics(steps, all, total, momentum, running_mean, running_var);
  steps.add(plan_copy(all.mean, per_channel(mean_all, input)));
  steps.add(plan_copy(inverse_deviation(steps, all, total, eps), per_channel(invstd_all, input)));
  return steps.finish();
}

// As in PyTorch, `invstd` already includes eps.
Work plan_batch_norm_elemt(const Operand& input, const Operand* weight, const Operand* bias,
                           const Operand& mean, const Operand& invstd, double /*eps*/, Output out) {
  check_channels(input, {weight, bias, &mean, &invstd});
  Steps steps;
  normalise_channels(steps, input, mean, invstd, weight, bias, out.like(input));
  return steps.finish();
}

Work plan_batch_norm_reduce_backward(const Operand& grad_out, const Operand& input,
                                     const Operand& mean, const Operand& invstd,
                                     const Operand* weight, bool input_g, bool weight_g,
                                     bool bias_g, Output sum_dy, Output sum_dy_xmu,
                                     Output grad_weight, Output grad_bias) {
  const auto channels = check_channels(input, {&mean, &invstd, weight});
  require_same_shape(grad_out, input);
  const auto wanted = [&](Output output, const char* name, bool is_wanted) {
    return wanted_output(output, name, is_wanted, channels, computing_type(input.dtype));
  };
  Steps steps;
  const PlaneSums sums = sum_plane_gradients(steps, Planes::kChannels, grad_out, input, mean);
  if (input_g) {
    steps.add(plan_copy(sums.plain, *wanted(sum_dy, "sumDy", true)));
    steps.add(plan_copy(sums.centred, *wanted(sum_dy_xmu, "sumDyXmu", true)));
  }
  write_weight_gradients(steps, sums, invstd, wanted(grad_weight, "gradWeight", weight_g),
                         wanted(grad_bias, "gradBias", bias_g));
  return steps.finish();
}

Work plan_batch_norm_elemt_backward(const Operand& grad_out, const Operand& input,
                                    const Operand& mean, const Operand& invstd,
                                    const Operand* weight, const Operand& sum_dy,
                                    const Operand& sum_dy_xmu, const Operand& counts,
                                    Output grad_input) {
  check_channels(input, {&mean, &invstd, weight, &sum_dy, &sum_dy_xmu});
  require_same_shape(grad_out, input);
  Steps steps;
  const Operand total = total_count(steps, counts);
  write_plane_gradients(steps, Planes::kChannels, grad_out, input,
                        {mean, invstd, weight, {sum_dy, sum_dy_xmu}, tensor_or(weight, 1), total},
                        grad_input.like(input));
  return steps.finish();
}

}  // namespace foothill
