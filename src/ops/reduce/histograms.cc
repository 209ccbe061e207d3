// Counts of elements by bin. The bins are summed apart, so a failure leaves `out` as it was.
#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "loops/elementwise/copy.h"
#include "loops/promotion.h"
#include "loops/rows/tiling.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

Rows as_one_row(const Operand& operand, aclDataType as) {
  return {operand, {}, Axes::of(operand), as};
}

double* doubles_of(const Task& task, const Operand& temporary) {
  return reinterpret_cast<double*>(task.data(temporary.slot));
}

// Calls `add` for each tile of `row` in order, with two areas and the bins, and then writes `out`.
Work fill_bins(Steps steps, const Rows& row, const Operand& out,
               std::function<void(const TileScratch&, const Tile&, double*)> add) {
  constexpr double kNanosecondsPerElement = 2;
  const Tiling tiling = Tiling(row).costing(kNanosecondsPerElement);
  const Operand bins = steps.temporary(out.shape(), ACL_DOUBLE);
  steps.add(
      {.nanoseconds = tiling.nanoseconds(), .run = [=, add = std::move(add)](const Task& task) {
         std::fill_n(doubles_of(task, bins), bins.count(), 0);
         const TileScratch scratch(task, 2, tiling.tile(0, 0).size());
         for (int64_t segment = 0; segment < tiling.segments(); ++segment) {
           add(scratch, tiling.tile(0, segment), doubles_of(task, bins));
         }
       }});
  steps.add(plan_copy(bins, out));
  return steps.finish();
}

struct Interval {
  double low;
  double high;

  // An interval of one point is widened.
  Interval checked() const {
    if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
      refuse("the range is from {} to {}, but must be finite and not reversed", low, high);
    }
    return low == high ? Interval{low - 1, high + 1} : *this;
  }

  // For a value that lies in it. The last bin holds `high` too.
  int64_t bin_of(double value, int64_t bins) const {
    const auto count = static_cast<double>(bins);
    double place = (value - low) * count / (high - low);
    if (!std::isfinite((high - low) * count)) {
      place = (value / 2 - low / 2) / (high / 2 - low / 2) * count;
    }
    return place < count ? static_cast<int64_t>(place) : bins - 1;
  }
};

}  // namespace

Work plan_bincount(const Operand& self, const Operand* weights, int64_t minlength, Output result) {
  require_rank(self, 1, "[N]");
  if (weights) require_same_shape(*weights, self);
  if (minlength < 0) refuse("minlength is {}, but must not be negative", minlength);
  const Operand& out = result.given();
  if (out.rank != 1 || out.dims[0] < minlength) {
    refuse("out has shape {}, but it must have one axis of at least minlength, {}",
           list_text(out.shape()), minlength);
  }
  const int64_t length = out.dims[0];
  if (length == 0 && self.count() > 0) refuse("out is empty, but self has elements to count");
  const Rows numbers = as_one_row(self, ACL_INT64);
  std::optional<Rows> amounts;
  if (weights) amounts = as_one_row(*weights, ACL_DOUBLE);
  return fill_bins(
      {}, numbers, out, [=](const TileScratch& scratch, const Tile& tile, double* bins) {
        const auto* number = numbers.read<int64_t>(scratch, tile, 0);
        const double* amount = amounts ? amounts->read<double>(scratch, tile, 1) : nullptr;
        for (int64_t i = 0; i < tile.columns; ++i) {
          if (number[i] < 0 || number[i] >= length) {
            throw Error::of_index(
                ACLNN_ERR_PARAM_INVALID,
                text("self[{}] is {}, but must be from 0 to {}, as out has length {}",
                     tile.column + i, number[i], length - 1, length));
          }
          bins[number[i]] += amount ? amount[i] : 1;
        }
      });
}

Work plan_histc(const Operand& self, int64_t bins, const Scalar& min, const Scalar& max,
                Output result) {
  if (bins < 1) refuse("bins is {}, but must be at least 1", bins);
  const Operand& out = result.with_shape(std::array{bins}, self.dtype, "one count for each bin");
  // A FLOAT element of 0.1 must not lie beyond a bound of 0.1.
  const auto bound = [&](const Scalar& scalar) -> double {
    return computing_type(self.dtype) == ACL_FLOAT ? value_of<float>(scalar)
                                                   : value_of<double>(scalar);
  };
  const Interval given{bound(min), bound(max)};
  const Interval fixed = given.checked();
  Steps steps;
  std::optional<Operand> ends;
  if (given.low == given.high && self.count() > 0) {
    ends = steps.temporary(std::array<int64_t, 1>{2}, ACL_DOUBLE);
    steps.add(plan_aminmax_all(self, narrowed(*ends, 0, 0, 1), narrowed(*ends, 0, 1, 1)));
  }
  const Rows values = as_one_row(self, ACL_DOUBLE);
  return fill_bins(
      std::move(steps), values, out,
      [=](const TileScratch& scratch, const Tile& tile, double* counts) {
        const double* found = ends ? doubles_of(scratch.task(), *ends) : nullptr;
        const Interval range = found ? Interval{found[0], found[1]}.checked() : fixed;
        for (const double value : std::span(values.read<double>(scratch, tile, 0), tile.columns)) {
          if (value >= range.low && value <= range.high) ++counts[range.bin_of(value, bins)];
        }
      });
}

}  // namespace foothill
