// The batch norm and its gradient, whole and in the parts that several devices combine.
#include <array>
#include <cmath>
#include <numeric>

#include "loops/promotion.h"
#include "loops/rows/announce.h"
#include "opbase/steps.h"
#include "ops/norm/batch_statistics.h"
#include "ops/norm/plane_sweep.h"
#include "ops/norm/plans.h"
#include "ops/norm/shapes.h"
#include "ops/norm/small_tensors.h"

namespace foothill {
namespace {

double elements_per_channel(const Operand& x) {
  const int64_t count = x.count() > 0 ? x.count() / x.dims[1] : 0;
  return static_cast<double>(count);
}

const Operand& needed(const Operand* operand, const char* name, bool training) {
  if (operand == nullptr) {
    fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but it is needed when training is {}", name,
         training);
  }
  return *operand;
}

void announce_each(Steps& steps, std::initializer_list<const Operand*> operands, Usage use) {
  for (const Operand* operand : operands) {
    if (operand != nullptr) steps.add(announce_whole(*operand, use));
  }
}

// In evaluation, PyTorch's own saved statistics are empty.
std::optional<Operand> saved_statistic(Output output, const Operand& x, bool training) {
  const Operand& given = output.given_or(check_channels(x, {}), computing_type(x.dtype));
  return training || given.count() > 0 ? kept(&per_channel(output, x)) : std::nullopt;
}

// Statistics that a call is given.
struct GivenStatistics {
  Operand mean;
  Operand spread;
  std::optional<double> eps = {};  // With it the spread is a variance, and otherwise an invstd.

  // Reads them, and returns what prepares a sweep's planes with them.
  auto read(const Task& task) const {
    return [this, means = read_doubles(task, mean),
            spreads = read_doubles(task, spread)](const PlaneStates& some) {
      for (int64_t i = 0, channel = some.first; i < some.count; ++i, ++channel) {
        some.mean[i] = means[channel];
        some.rstd[i] = eps ? 1 / std::sqrt(spreads[channel] + *eps) : spreads[channel];
      }
    };
  }
};

// The forward operators. Each has some of these tensors.
struct BatchNormJob {
  PlaneSweep sweep;
  std::optional<Operand> weight = {};
  std::optional<Operand> bias = {};
  std::optional<GivenStatistics> given = {};  // Without them, the input is measured.
  double eps = 0;
  double momentum = 0;
  std::optional<Operand> running_mean = {};  // These two are updated.
  std::optional<Operand> running_variance = {};
  std::optional<Operand> saved_mean = {};
  std::optional<Operand> saved_invstd = {};

  void operator()(const Task& task) const {
    const int64_t size = sweep.x.dims[1];
    const double count = elements_per_channel(sweep.x);
    const std::vector<double> weights = read_doubles(task, weight, size, 1);
    const std::vector<double> biases = read_doubles(task, bias, size, 0);
    SmallOutput means(running_mean);
    SmallOutput variances(running_variance);
    SmallOutput saved_means(saved_mean);
    SmallOutput saved_scales(saved_invstd);
    means.read(task);
    variances.read(task);
    const auto settle = [&](const PlaneStates& some) {
      for (int64_t i = 0, channel = some.first; i < some.count; ++i, ++channel) {
        if (!given) some.rstd[i] = inverse_deviation(some.products[i], count, eps);
        some.slope[i] = some.rstd[i] * weights[channel];
        some.shift[i] = biases[channel];
        if (means) means[channel] = updated_mean(means[channel], some.mean[i], momentum);
        if (variances) {
          variances[channel] =
              updated_variance(variances[channel], some.products[i], count, momentum);
        }
        saved_means.set(channel, some.mean[i]);
        saved_scales.set(channel, some.rstd[i]);
      }
    };
    if (given) {
      sweep.run(task, given->read(task), settle);
    } else {
      sweep.run(
          task, [](const PlaneStates& /*some*/) {}, settle);
    }
    for (const SmallOutput* out : {&means, &variances, &saved_means, &saved_scales})
      out->write(task);
  }
};

// Sums that several devices have combined.
struct GivenSums {
  Operand plain;
  Operand products;
  Operand counts;
};

// The backward operators. Each has some of these tensors.
struct BatchGradientJob {
  PlaneSweep sweep;
  GivenStatistics statistics;
  std::optional<Operand> weight = {};
  std::optional<Operand> of_weight = {};
  std::optional<Operand> of_bias = {};
  std::optional<GivenSums> given = {};
  std::optional<Operand> plain_sums = {};
  std::optional<Operand> product_sums = {};

  void operator()(const Task& task) const {
    const std::vector<double> weights = read_doubles(task, weight, sweep.x.dims[1], 1);
    double count = elements_per_channel(sweep.x);
    std::vector<double> given_plain;
    std::vector<double> given_products;
    if (given) {
      const std::vector<double> counts = read_doubles(task, given->counts);
      count = std::accumulate(counts.begin(), counts.end(), 0.0);
      given_plain = read_doubles(task, given->plain);
      given_products = read_doubles(task, given->products);
    }
    SmallOutput weight_sums(of_weight);
    SmallOutput bias_sums(of_bias);
    SmallOutput plain(plain_sums);
    SmallOutput products(product_sums);
    sweep.run(task, statistics.read(task), [&](const PlaneStates& some) {
      for (int64_t i = 0, channel = some.first; i < some.count; ++i, ++channel) {
        const double rstd = some.rstd[i];
        const double sum = given ? given_plain[channel] : some.plain[i];
        const double product_sum = given ? given_products[channel] : some.products[i];
        some.gain[i] = weights[channel] * rstd;
        const double share = some.gain[i] / count;
        some.slope[i] = -product_sum * rstd * rstd * share;
        some.shift[i] = -sum * share;
        weight_sums.set(channel, product_sum * rstd);
        bias_sums.set(channel, sum);
        plain.set(channel, sum);
        products.set(channel, product_sum);
      }
    });
    for (const SmallOutput* out : {&weight_sums, &bias_sums, &plain, &products}) out->write(task);
  }
};

Work work_of_norm(const BatchNormJob& job) {
  const Operand& x = job.sweep.x;
  if (!job.given && x.count() == 0 && x.dims[1] > 0) {
    refuse("{} has shape {}, but each channel must have an element to take statistics from", x.name,
           list_text(x.shape()));
  }
  return {.nanoseconds = job.sweep.nanoseconds(), .run = job};
}

Work work_of_gradients(BatchGradientJob job) {
  for (const auto* sums : {&job.of_weight, &job.of_bias, &job.plain_sums, &job.product_sums}) {
    if (*sums && (*sums)->dtype == ACL_DOUBLE) job.sweep.in_double = true;
  }
  if (job.statistics.mean.dtype == ACL_DOUBLE) job.sweep.in_double = true;
  return {.nanoseconds = job.sweep.nanoseconds(), .run = job};
}

// out = dy * weight * invstd, which is the input's gradient where the statistics are constants.
Work scale_channels(const Operand& dy, const GivenStatistics& statistics, const Operand* weight,
                    const Operand& out) {
  const PlaneSweep sweep{PlaneSumming::kNothing, dy, {}, out};
  return {.nanoseconds = sweep.nanoseconds(), .run = [=, factors = kept(weight)](const Task& task) {
            const std::vector<double> weights = read_doubles(task, factors, sweep.x.dims[1], 1);
            sweep.run(task, statistics.read(task), [&](const PlaneStates& some) {
              for (int64_t i = 0; i < some.count; ++i) {
                some.mean[i] = 0;
                some.slope[i] = some.rstd[i] * weights[some.first + i];
                some.shift[i] = -0.0;
              }
            });
          }};
}

}  // namespace

Work plan_batch_norm(const Operand& input, const Operand* weight, const Operand* bias,
                     const Operand* running_mean, const Operand* running_var, bool training,
                     double momentum, double eps, Output out, Output save_mean,
                     Output save_invstd) {
  check_channels(input, {weight, bias, running_mean, running_var});
  const PlaneSumming summing = training ? PlaneSumming::kMoments : PlaneSumming::kNothing;
  BatchNormJob job{
      {summing, input, {}, out.like(input)}, kept(weight), kept(bias), {}, eps, momentum};
  Steps steps;
  announce_each(steps, {running_mean, running_var}, Usage::kRead);
  if (training) {
    announce_each(steps, {running_mean, running_var}, Usage::kWrite);
    job.running_mean = kept(running_mean);
    job.running_variance = kept(running_var);
  } else {
    job.given = {needed(running_mean, "runningMean", false),
                 needed(running_var, "runningVar", false), eps};
  }
  job.saved_mean = saved_statistic(save_mean, input, training);
  job.saved_invstd = saved_statistic(save_invstd, input, training);
  steps.add(work_of_norm(job));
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
  const GivenStatistics statistics{mean, spread, training ? std::nullopt : std::optional(eps)};
  if (training || out.weight != nullptr || out.bias != nullptr) {
    const PlaneSweep sweep{PlaneSumming::kGradients, input, grad_out,
                           kept(training ? out.input : nullptr)};
    steps.add(
        work_of_gradients({sweep, statistics, kept(weight), kept(out.weight), kept(out.bias)}));
  }
  if (!training && out.input != nullptr) {
    steps.add(scale_channels(grad_out, statistics, weight, *out.input));
  }
  return steps.finish();
}

Work plan_batch_norm_stats(const Operand& input, double eps, Output mean, Output invstd) {
  return work_of_norm({.sweep = {PlaneSumming::kMoments, input},
                       .eps = eps,
                       .saved_mean = per_channel(mean, input),
                       .saved_invstd = per_channel(invstd, input)});
}

// As in PyTorch, `invstd` already includes eps.
Work plan_batch_norm_elemt(const Operand& input, const Operand* weight, const Operand* bias,
                           const Operand& mean, const Operand& invstd, double /*eps*/, Output out) {
  check_channels(input, {weight, bias, &mean, &invstd});
  return work_of_norm({{PlaneSumming::kNothing, input, {}, out.like(input)},
                       kept(weight),
                       kept(bias),
                       GivenStatistics{mean, invstd}});
}

Work plan_batch_norm_reduce_backward(const Operand& grad_out, const Operand& input,
                                     const Operand& mean, const Operand& invstd,
                                     const Operand* weight, bool input_g, bool weight_g,
                                     bool bias_g, Output sum_dy, Output sum_dy_xmu,
                                     Output grad_weight, Output grad_bias) {
  const auto channels = check_channels(input, {&mean, &invstd, weight});
  require_same_shape(grad_out, input);
  const auto wanted = [&](Output output, const char* name, bool is_wanted) {
    return kept(wanted_output(output, name, is_wanted, channels, computing_type(input.dtype)));
  };
  BatchGradientJob job{{PlaneSumming::kGradients, input, grad_out}, {mean, invstd}};
  job.plain_sums = wanted(sum_dy, "sumDy", input_g);
  job.product_sums = wanted(sum_dy_xmu, "sumDyXmu", input_g);
  job.of_weight = wanted(grad_weight, "gradWeight", weight_g);
  job.of_bias = wanted(grad_bias, "gradBias", bias_g);
  return work_of_gradients(job);
}

Work plan_batch_norm_elemt_backward(const Operand& grad_out, const Operand& input,
                                    const Operand& mean, const Operand& invstd,
                                    const Operand* weight, const Operand& sum_dy,
                                    const Operand& sum_dy_xmu, const Operand& counts,
                                    Output grad_input) {
  check_channels(input, {&mean, &invstd, weight, &sum_dy, &sum_dy_xmu});
  require_same_shape(grad_out, input);
  return work_of_gradients(
      {.sweep = {PlaneSumming::kNothing, input, grad_out, grad_input.like(input)},
       .statistics = {mean, invstd},
       .weight = kept(weight),
       .given = GivenSums{sum_dy, sum_dy_xmu, counts}});
}

}  // namespace foothill
