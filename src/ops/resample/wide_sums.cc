#include "ops/resample/wide_sums.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "base/wide_range.h"
#include "loops/float_or_double.h"
#include "loops/rows/rows.h"
#include "ops/resample/image.h"

namespace foothill {
namespace {

enum Area { kTargetArea, kSourceArea, kAreas };
constexpr int64_t kElementsAtOnce = 1024;
constexpr double kNanosecondsPerCheck = 0.5;

// It stops at the first term that is not finite. `top` is the first row of the plane.
template <class Real>
WideRange<double> wide_sum(const TileScratch& scratch, const Rows& source, int64_t top,
                           const TapsOf<Real>& down, const TapsOf<Real>& across) {
  WideRange<double> sum = 0;
  for (int64_t i = 0; i < down.count * across.count && std::isfinite(sum); ++i) {
    const int64_t y = i / across.count;
    const int64_t x = i % across.count;
    const WideRange<double> value =
        *source.read<double>(scratch, {top + down.first + y, 1, across.first + x, 1}, kSourceArea);
    sum += value * down.weights[y] * across.weights[x];
  }
  return sum;
}

template <class Real>
void mend(const Task& task, const AxisFilter& down, const AxisFilter& across, const Operand& source,
          const Operand& target, double nanoseconds) {
  const AxisWeightsOf<Real> vertical = weights_of<Real>(down);
  const AxisWeightsOf<Real> horizontal = weights_of<Real>(across);
  const Rows from = Rows::along_last_axes(source, 1, ACL_DOUBLE);
  const Rows to = Rows::along_last_axes(target, 1, ACL_DOUBLE);
  const int64_t height = target.dims[kHeight];
  const int64_t width = target.dims[kWidth];
  const auto mend_part = [&](const TileScratch& scratch, const Tile& part) {
    const auto* values = to.read<double>(scratch, part, kTargetArea);
    for (int64_t i = 0; i < part.columns; ++i) {
      if (std::isfinite(values[i])) continue;
      const WideRange<double> sum =
          wide_sum(scratch, from, part.row / height * source.dims[kHeight],
                   vertical.taps[part.row % height], horizontal.taps[part.column + i]);
      const auto rounded = static_cast<double>(sum);
      if (std::isfinite(sum)) to.write(scratch, {part.row, 1, part.column + i, 1}, &rounded);
    }
  };
  parallel_for(to.rows().count(), nanoseconds, [&](int64_t begin, int64_t end) {
    const TileScratch scratch(task, kAreas, kElementsAtOnce);
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t column = 0; column < width; column += kElementsAtOnce) {
        mend_part(scratch, {row, 1, column, std::min(kElementsAtOnce, width - column)});
      }
    }
  });
}

}  // namespace

Work mend_overflows(const AxisFilter& down, const AxisFilter& across, const Operand& source,
                    const Operand& target) {
  const double nanoseconds = static_cast<double>(target.count()) * kNanosecondsPerCheck;
  const auto mend_with_weights =
      float_or_double({&source, &target}) == ACL_DOUBLE ? mend<double> : mend<float>;
  const auto run = [=](const Task& task) {
    mend_with_weights(task, down, across, source, target, nanoseconds);
  };
  return {.nanoseconds = nanoseconds, .run = run};
}

}  // namespace foothill
