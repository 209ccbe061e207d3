#include "kernels/running_softmax.h"

#include <algorithm>
#include <cmath>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/running_softmax.cc"
#include <hwy/foreach_target.h>

#include "kernels/exp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kWidth = kLanes;

// Smaller weights count for nothing, and as subnormals they would slow the product that follows.
HWY_INLINE VFloat weight_of(VFloat difference) {
  const auto is_tiny = difference < all(-70);
  return hn::IfThenZeroElse(is_tiny, exp_of_small(hn::IfThenZeroElse(is_tiny, difference)));
}

// Calls visit(place, scores that are scaled and biased). Lanes beyond `count` are hidden.
template <class Visit>
HWY_INLINE void for_each_biased(const float* scores, const float* bias, int64_t count, float scale,
                                const Visit& visit) {
  const Floats d;
  const auto add_bias = [&](int64_t at, VFloat added) HWY_ATTR {
    const VFloat biased = hn::MulAdd(hn::LoadU(d, scores + at), all(scale), added);
    visit(at, hn::IfThenElse(added == all(kMasked<float>), added, biased));
  };
  int64_t done = 0;
  for (; done + kWidth <= count; done += kWidth) {
    add_bias(done, bias != nullptr ? hn::LoadU(d, bias + done) : hn::Zero(d));
  }
  if (done < count) {
    float tail[kLanes];
    std::fill_n(tail, kLanes, kMasked<float>);
    for (int64_t i = done; i < count; ++i) tail[i - done] = bias != nullptr ? bias[i] : 0;
    add_bias(done, hn::LoadU(d, tail));
  }
}

float take_part(float* scores, const float* bias, int64_t count, float scale,
                RunningSoftmax<float>& row) {
  const Floats d;
  VFloat maxima = all(row.maximum);
  for_each_biased(scores, bias, count, scale, [&](int64_t at, VFloat score) HWY_ATTR {
    hn::StoreU(score, d, scores + at);
    maxima = hn::IfThenElse(score > maxima, score, maxima);
  });
  const float maximum = hn::GetLane(hn::MaxOfLanes(d, maxima));
  const VFloat reference = all(maximum == kMasked<float> ? 0 : maximum);
  VFloat sums = hn::Zero(d);
  for (int64_t at = 0; at < count; at += kWidth) {
    const VFloat weight = weight_of(hn::LoadU(d, scores + at) - reference);
    hn::StoreU(weight, d, scores + at);
    sums = sums + weight;
  }
  const float factor = hn::GetLane(weight_of(all(row.maximum) - reference));
  row = {maximum, row.sum * factor + hn::GetLane(hn::SumOfLanes(d, sums))};
  return factor;
}

void weigh(float* scores, const float* bias, int64_t count, float scale,
           RunningSoftmax<float> row) {
  if (row.sum == 0) return static_cast<void>(std::fill_n(scores, count, 0));
  const float share = 1 / row.sum;
  for_each_biased(scores, bias, count, scale, [&](int64_t at, VFloat score) HWY_ATTR {
    hn::StoreU(weight_of(score - all(row.maximum)) * all(share), Floats(), scores + at);
  });
}

void to_score_gradients(float* gradients, const float* weights, int64_t count, float mean,
                        float scale) {
  const Floats d;
  for (int64_t at = 0; at < count; at += kWidth) {
    const VFloat excess = hn::LoadU(d, gradients + at) - all(mean);
    hn::StoreU(hn::LoadU(d, weights + at) * excess * all(scale), d, gradients + at);
  }
}

void find_live(const float* __restrict bias, int64_t rows, int64_t columns,
               int32_t* __restrict live) {
  std::fill_n(live, columns, 0);
  for (int64_t row = 0; row < rows; ++row, bias += columns) {
    for (int64_t i = 0; i < columns; ++i) live[i] |= bias[i] != kMasked<float> ? 1 : 0;
  }
}

RunningSoftmaxKernels<float> functions() {
  return {take_part, weigh, to_score_gradients, find_live};
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

double biased(double score, double scale, double bias) {
  return bias == kMasked<double> ? bias : score * scale + bias;
}

double take_part_of_doubles(double* scores, const double* bias, int64_t count, double scale,
                            RunningSoftmax<double>& row) {
  double maximum = row.maximum;
  for (int64_t i = 0; i < count; ++i) {
    scores[i] = biased(scores[i], scale, bias != nullptr ? bias[i] : 0);
    maximum = std::max(maximum, scores[i]);
  }
  const double reference = maximum == kMasked<double> ? 0 : maximum;
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    scores[i] = std::exp(scores[i] - reference);
    sum += scores[i];
  }
  const double factor = std::exp(row.maximum - reference);
  row = {maximum, row.sum * factor + sum};
  return factor;
}

void weigh_doubles(double* scores, const double* bias, int64_t count, double scale,
                   RunningSoftmax<double> row) {
  for (int64_t i = 0; i < count; ++i) {
    const double score = biased(scores[i], scale, bias != nullptr ? bias[i] : 0);
    scores[i] = row.sum == 0 ? 0 : std::exp(score - row.maximum) / row.sum;
  }
}

void to_double_score_gradients(double* gradients, const double* weights, int64_t count, double mean,
                               double scale) {
  for (int64_t i = 0; i < count; ++i) gradients[i] = weights[i] * (gradients[i] - mean) * scale;
}

void find_live_doubles(const double* bias, int64_t rows, int64_t columns, int32_t* live) {
  std::fill_n(live, columns, 0);
  for (int64_t row = 0; row < rows; ++row, bias += columns) {
    for (int64_t i = 0; i < columns; ++i) live[i] |= bias[i] != kMasked<double> ? 1 : 0;
  }
}

}  // namespace

template <>
RunningSoftmaxKernels<float> running_softmax_kernels() {
  return FOOTHILL_DISPATCH(functions)();
}

template <>
RunningSoftmaxKernels<double> running_softmax_kernels() {
  return {take_part_of_doubles, weigh_doubles, to_double_score_gradients, find_live_doubles};
}

}  // namespace foothill
#endif
