#include "ops/resample/two_passes.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "loops/elementwise/copy.h"
#include "opbase/steps.h"
#include "ops/resample/image.h"
#include "ops/resample/wide_sums.h"
#include "runtime/task.h"

namespace foothill {
namespace {

constexpr double kNanosecondsPerPassElement = 1.5;

// All weights of an axis get the most binary places with which the largest fits in an int16_t.
void round_to_fixed_point(std::vector<double>& weights) {
  constexpr double kLargestCode = 32767;
  constexpr double kFinestScale = 0x1p22;
  double largest = 0;
  for (const double weight : weights) largest = std::max(largest, weight);
  double scale = 1;
  while (scale < kFinestScale && std::round(largest * 2 * scale) <= kLargestCode) scale *= 2;
  for (double& weight : weights) weight = std::round(weight * scale) / scale;
}

template <class T>
T weighted_sum(const TapsOf<double>& taps, const std::byte* line, int64_t stride) {
  double sum = taps.count > 0 ? -0.0 : 0.0;  // Adding to -0 changes no value, not even a zero.
  for (int64_t i = 0; i < taps.count; ++i) {
    sum += taps.weights[i] * load_unaligned<T>(line + (taps.first + i) * stride);
  }
  if constexpr (std::is_same_v<T, uint8_t>) sum = std::clamp(sum + 0.5, 0.0, 255.0);
  return static_cast<T>(sum);
}

// Each plane of the two images is one channel.
template <class T>
void resample_rows(const Image& from, const Image& to, ImageAxis axis,
                   const std::vector<TapsOf<double>>& taps, int64_t begin, int64_t end) {
  constexpr int64_t kSize = sizeof(T);
  const int64_t height = to.view.dims[kHeight];
  const int64_t width = to.view.dims[kWidth];
  const bool vertical = axis == kHeight;
  const int64_t tap_step = from.stride(axis) * kSize;
  const int64_t line_step = vertical ? from.stride(kWidth) * kSize : 0;
  const int64_t out_step = to.stride(kWidth) * kSize;
  for (int64_t row = begin; row < end; ++row) {
    const int64_t plane = row / height;
    const int64_t y = row % height;
    const std::byte* line = from.data + from.offset_of(plane, vertical ? 0 : y, 0) * kSize;
    std::byte* out = to.data + to.offset_of(plane, y, 0) * kSize;
    for (int64_t x = 0; x < width; ++x) {
      store_unaligned(weighted_sum<T>(taps[vertical ? y : x], line + x * line_step, tap_step),
                      out + x * out_step);
    }
  }
}

// The two differ only along `axis`, and are both DOUBLE or both UINT8.
Work one_pass(const AxisFilter& filter, ImageAxis axis, const Operand& from, const Operand& to) {
  const double nanoseconds = (static_cast<double>(from.count()) + static_cast<double>(to.count())) *
                             kNanosecondsPerPassElement;
  const auto run = [=](const Task& task) {
    const bool of_bytes = to.dtype == ACL_UINT8;
    AxisWeightsOf<double> weights = weights_of<double>(filter);
    if (of_bytes) round_to_fixed_point(weights.weights);
    const auto resample = of_bytes ? resample_rows<uint8_t> : resample_rows<double>;
    parallel_for(to.count() / to.dims[kWidth], nanoseconds, [&](int64_t begin, int64_t end) {
      resample({task.data(from.slot), from, 1}, {task.data(to.slot), to, 1}, axis, weights.taps,
               begin, end);
    });
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

}  // namespace

Work resample_in_two_passes(const AxisFilter& down, const AxisFilter& across, const Operand& source,
                            const Operand& target) {
  const aclDataType dtype = source.dtype == ACL_UINT8 ? ACL_UINT8 : ACL_DOUBLE;
  Steps steps;
  const Operand from = source.dtype == dtype ? source : steps.temporary(source.shape(), dtype);
  const Operand to = target.dtype == dtype ? target : steps.temporary(target.shape(), dtype);
  if (source.dtype != dtype) steps.add(plan_copy(source, from));

  const auto add_pass = [&](ImageAxis axis, const Operand& input, const Operand& output) {
    steps.add(one_pass(axis == kHeight ? down : across, axis, input, output));
  };
  if (down.copies() || across.copies()) {
    add_pass(down.copies() ? kWidth : kHeight, from, to);
  } else {
    // Where the order is free, it is the one with the smaller image between the passes.
    const auto growth = [&](ImageAxis axis) {
      return static_cast<double>(to.dims[axis]) / static_cast<double>(from.dims[axis]);
    };
    const bool width_first = dtype == ACL_UINT8 || growth(kWidth) <= growth(kHeight);
    const ImageAxis first = width_first ? kWidth : kHeight;
    auto dims = from.dims;
    dims[first] = to.dims[first];
    const Operand halfway = steps.temporary(std::span(dims).first(from.rank), dtype);
    add_pass(first, from, halfway);
    add_pass(width_first ? kHeight : kWidth, halfway, to);
  }
  if (target.dtype != dtype) steps.add(plan_copy(to, target));
  if (dtype == ACL_DOUBLE) steps.add(mend_overflows(down, across, source, target));
  return steps.finish();
}

}  // namespace foothill
