// The group norm and its gradient. The sums over each channel of each sample give everything.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>

#include "loops/axes.h"
#include "loops/elementwise/fill.h"
#include "loops/float_or_double.h"
#include "opbase/steps.h"
#include "opbase/values.h"
#include "ops/norm/normalisation.h"
#include "ops/norm/plane_sweep.h"
#include "ops/norm/plans.h"
#include "ops/norm/shapes.h"
#include "ops/norm/small_tensors.h"

namespace foothill {
namespace {

// A row is one group of one sample's channels.
Rows channel_groups(const Operand& operand, int64_t groups, aclDataType type) {
  const int64_t channels = operand.dims[1] / groups;
  const int64_t channel_stride = stride_of(operand, 1);
  Axes columns = Axes().add(channels, channel_stride);
  for (int axis = 2; axis < operand.rank; ++axis) columns.add(operand, axis);
  return {operand, Axes().add(operand, 0).add(groups, channels * channel_stride), columns, type};
}

std::optional<Rows> one_for_each_channel(const std::optional<Operand>& operand, const Operand& x,
                                         int64_t groups, aclDataType type) {
  if (!operand) return std::nullopt;
  Operand spread = *operand;
  spread.rank = x.rank;
  spread.dims = x.dims;
  spread.strides = {0, operand->strides[0]};
  return channel_groups(spread, groups, type);
}

// One group among some planes.
struct ChannelGroup {
  int64_t at;       // Its first plane's entry in their arrays.
  int64_t number;   // Through the sweep's samples.
  int64_t index;    // In its own sample.
  int64_t channel;  // Its first.
};

template <class Visit>
void for_each_group(const PlaneSweep& sweep, const PlaneStates& planes, const Visit& visit) {
  const int64_t groups = sweep.x.dims[1] / sweep.group;
  int64_t number = planes.first / sweep.group;
  int64_t index = number % groups;
  for (int64_t at = 0; at < planes.count; at += sweep.group) {
    visit(ChannelGroup{at, number++, index, index * sweep.group});
    if (++index == groups) index = 0;
  }
}

// Statistics and terms are held in memory, so a large batch is taken some samples at a time. Calls
// visit(their sweep, the number of the first).
void for_each_part(const PlaneSweep& whole, FunctionRef<void(const PlaneSweep&, int64_t)> visit) {
  constexpr int64_t kMostPlanes = 64 << 10;
  const int64_t samples = whole.x.dims[0];
  const int64_t at_once = std::max<int64_t>(kMostPlanes / whole.x.dims[1], 1);
  for (int64_t first = 0; first < samples; first += at_once) {
    const int64_t count = std::min(at_once, samples - first);
    PlaneSweep part = whole;
    part.x = narrowed(whole.x, 0, first, count);
    if (whole.dy) part.dy = narrowed(*whole.dy, 0, first, count);
    if (whole.out) part.out = narrowed(*whole.out, 0, first, count);
    visit(part, first);
  }
}

// The least and the greatest magnitude of a group's weights, other than 0.
struct WeightRange {
  explicit WeightRange(std::span<const double> weights) {
    for (const double weight : weights) {
      if (weight != 0) least = std::min(least, std::abs(weight));
      greatest = std::max(greatest, std::abs(weight));
    }
  }

  // Whether each can be multiplied by rstd first, and no weighted value needs its bias to fit.
  bool suits(double rstd) const {
    return least * rstd > 0x1p-120 && greatest * std::max(rstd, 1.0) < 0x1p90;
  }

  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;
};

struct GroupNormJob {
  PlaneSweep sweep;
  std::optional<Operand> gamma;
  std::optional<Operand> beta;
  Operand mean;
  Operand rstd;
  int64_t groups;
  double eps;
  aclDataType type;  // The widest of the tensors'.

  // The same norm for the loop that has range to spare.
  Normalisation by_rows() const {
    Normalisation job(type, channel_groups(sweep.x, groups, type),
                      channel_groups(*sweep.out, groups, type), true, eps);
    job.weight = one_for_each_channel(gamma, sweep.x, groups, type);
    job.bias = one_for_each_channel(beta, sweep.x, groups, type);
    job.mean = Statistic(mean);
    job.rstd = Statistic(rstd);
    return job;
  }

  struct Weights {
    std::vector<double> factors;
    std::vector<double> biases;
    std::vector<WeightRange> ranges = {};  // Of each group's factors.
  };

  void operator()(const Task& task) const {
    const int64_t channels = sweep.x.dims[1];
    Weights weights{read_doubles(task, gamma, channels, 1),
                    read_doubles(task, beta, channels, -0.0)};
    for (int64_t first = 0; first < channels; first += sweep.group) {
      weights.ranges.emplace_back(std::span(weights.factors).subspan(first, sweep.group));
    }
    for_each_part(sweep, [&](const PlaneSweep& part, int64_t first_sample) {
      normalise(task, part, first_sample * groups, weights);
    });
  }

  void normalise(const Task& task, const PlaneSweep& part, int64_t first_group,
                 const Weights& weights) const {
    const int64_t count = sweep.x.count() / mean.count();
    std::vector<double> means(part.x.dims[0] * groups);
    std::vector<double> scales(means.size());
    std::vector<uint8_t> is_extreme(means.size());
    const auto is_plain = type == ACL_DOUBLE ? is_ordinary<double> : is_ordinary<float>;
    const auto settle = [&](const PlaneStates& planes) {
      for_each_group(part, planes, [&](ChannelGroup group) {
        const double centre = planes.mean[group.at];
        const double scale =
            1 / std::sqrt(planes.products[group.at] / static_cast<double>(count) + eps);
        for (int64_t i = 0; i < part.group; ++i) {
          planes.slope[group.at + i] = scale * weights.factors[group.channel + i];
          planes.shift[group.at + i] = weights.biases[group.channel + i];
        }
        means[group.number] = centre;
        scales[group.number] = scale;
        if (!is_plain(centre, scale) || !weights.ranges[group.index].suits(scale))
          is_extreme[group.number] = 1;
      });
    };
    part.run(
        task, [](const PlaneStates& /*planes*/) {}, settle);
    write_doubles(task, mean, means, first_group);
    write_doubles(task, rstd, scales, first_group);
    if (std::ranges::count(is_extreme, 1) > 0) {
      normalise_extreme_rows(task, by_rows(), first_group, is_extreme);
    }
  }
};

struct GroupGradientJob {
  PlaneSweep sweep;
  Operand mean;
  Operand rstd;
  std::optional<Operand> gamma;
  std::optional<Operand> of_weight;
  std::optional<Operand> of_bias;

  // For the group that starts at entry `at`, which has these weights and `count` elements.
  void find_terms(const PlaneStates& planes, int64_t at, const double* weights,
                  double count) const {
    double plain = 0;
    double products = 0;
    const double scale = planes.rstd[at];
    for (int64_t i = 0; i < sweep.group; ++i) {
      plain += planes.plain[at + i] * weights[i];
      products += planes.products[at + i] * weights[i];
    }
    const double share = scale / count;
    for (int64_t i = 0; i < sweep.group; ++i) planes.gain[at + i] = weights[i] * scale;
    std::fill_n(planes.slope + at, sweep.group, -products * scale * scale * share);
    std::fill_n(planes.shift + at, sweep.group, -plain * share);
  }

  void operator()(const Task& task) const {
    const int64_t channels = sweep.x.dims[1];
    const std::vector<double> weights = read_doubles(task, gamma, channels, 1);
    std::vector<double> weight_sums(channels);
    std::vector<double> bias_sums(channels);
    for_each_part(sweep, [&](const PlaneSweep& part, int64_t first_sample) {
      add_to(task, part, first_sample, weights, weight_sums, bias_sums);
    });
    if (of_weight) write_doubles(task, *of_weight, weight_sums);
    if (of_bias) write_doubles(task, *of_bias, bias_sums);
  }

  // It also writes the input's gradient.
  void add_to(const Task& task, const PlaneSweep& part, int64_t first_sample,
              std::span<const double> weights, std::span<double> weight_sums,
              std::span<double> bias_sums) const {
    const int64_t samples = part.x.dims[0];
    const int64_t channels = part.x.dims[1];
    const std::vector<double> means = read_doubles(task, narrowed(mean, 0, first_sample, samples));
    const std::vector<double> scales = read_doubles(task, narrowed(rstd, 0, first_sample, samples));
    const int64_t count = sweep.x.count() / mean.count();
    const int64_t planes_in_all = samples * channels;
    // What each plane adds to the weight's gradient, and then to the bias's.
    const auto terms = std::make_unique_for_overwrite<double[]>(2 * planes_in_all);
    const auto prepare = [&](const PlaneStates& planes) {
      for_each_group(part, planes, [&](ChannelGroup group) {
        std::fill_n(planes.mean + group.at, part.group, means[group.number]);
        std::fill_n(planes.rstd + group.at, part.group, scales[group.number]);
      });
    };
    part.run(task, prepare, [&](const PlaneStates& planes) {
      for_each_group(part, planes, [&](ChannelGroup group) {
        find_terms(planes, group.at, &weights[group.channel], static_cast<double>(count));
      });
      std::transform(planes.products, planes.products + planes.count, planes.rstd,
                     &terms[planes.first], std::multiplies<>());
      std::copy_n(planes.plain, planes.count, &terms[planes_in_all + planes.first]);
    });
    const auto add = [](std::span<double> sums, const double* sample) {
      std::transform(sums.begin(), sums.end(), sample, sums.begin(), std::plus<>());
    };
    for (int64_t first = 0; first < planes_in_all; first += channels) {
      add(weight_sums, &terms[first]);
      add(bias_sums, &terms[planes_in_all + first]);
    }
  }
};

}  // namespace

Work plan_group_norm(const Operand& self, const Operand* gamma, const Operand* beta, int64_t n,
                     int64_t c, int64_t hx_w, int64_t groups, double eps, Output result,
                     Output mean_out, Output rstd_out) {
  check_groups(self, n, c, hx_w, groups);
  const Operand& out = result.like(self);
  const std::array sets{n, groups};
  const Operand& mean = mean_out.given_or(sets, self.dtype);
  const Operand& rstd = rstd_out.given_or(sets, self.dtype);
  check_channels(self, {gamma, beta});
  for (const Operand* statistic : {&mean, &rstd}) {
    check_statistic(*statistic, Axes().add(n, 0).add(groups, 0).count());
  }
  const aclDataType type = float_or_double({&self, gamma, beta, &out, &mean, &rstd});
  const GroupNormJob job{
      {PlaneSumming::kMoments, self, {}, out, true, c / groups, type == ACL_DOUBLE},
      kept(gamma),
      kept(beta),
      mean,
      rstd,
      groups,
      eps,
      type};
  if (self.count() == 0) return normalise_rows(std::make_shared<Normalisation>(job.by_rows()));
  return {.nanoseconds = job.sweep.nanoseconds(), .run = job};
}

Work plan_group_norm_backward(const Operand& grad_out, const Operand& input, const Operand& mean,
                              const Operand& rstd, const Operand* gamma, int64_t n, int64_t c,
                              int64_t hx_w, int64_t groups, const BoolArray& output_mask,
                              Output grad_input, Output grad_weight, Output grad_bias) {
  check_groups(input, n, c, hx_w, groups);
  require_same_shape(grad_out, input);
  for (const Operand* statistic : {&mean, &rstd}) {
    require_shape(*statistic, std::array{n, groups}, "an entry for each group of each sample");
  }
  const NormGradients out = masked_gradients(output_mask, input, check_channels(input, {gamma}),
                                             grad_input, grad_weight, grad_bias);
  if (input.count() == 0) {
    Steps steps;
    for (const Operand* sums : {out.weight, out.bias}) {
      if (sums != nullptr) steps.add(fill_with(*sums, scalar_of(0.0)));
    }
    return steps.finish();
  }
  const bool in_double = float_or_double({&mean, &rstd, out.weight, out.bias}) == ACL_DOUBLE;
  const GroupGradientJob job{
      {PlaneSumming::kGradients, input, grad_out, kept(out.input), true, c / groups, in_double},
      mean,
      rstd,
      kept(gamma),
      kept(out.weight),
      kept(out.bias)};
  return {.nanoseconds = job.sweep.nanoseconds(), .run = job};
}

}  // namespace foothill
