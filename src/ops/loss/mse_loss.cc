#include <algorithm>
#include <numeric>

#include "kernels/row_math.h"
#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/float_or_double.h"
#include "loops/promotion.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/sums.h"
#include "loops/rows/tiling.h"
#include "opbase/steps.h"
#include "ops/loss/elementwise_loss.h"
#include "ops/loss/plans.h"
#include "ops/loss/reduction.h"

namespace foothill {

struct Difference : ComputesIn<float, double> {
  template <class T>
  double operator()(T x, T y) const {
    return double{x} - y;
  }
};

struct SquaredDifference : Difference {
  template <class T>
  double operator()(T x, T y) const {
    return (double{x} - y) * (double{x} - y);
  }
};

namespace {

// The elements as one row of floats, with the axes in the order that `model` has in memory.
Rows in_order_of(const Operand& model, const Operand& operand) {
  std::array<int, kMaxRank> order{};
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.begin() + model.rank, [&](int left, int right) {
    return std::abs(stride_of(model, left)) > std::abs(stride_of(model, right));
  });
  Axes columns;
  for (int i = 0; i < model.rank; ++i) columns.add(operand, order[i]);
  return {operand, Axes(), columns, ACL_FLOAT};
}

// Writes the sum over `divisor` to a DOUBLE temporary. Squares of floats cannot overflow there.
Work sum_squared_errors(const Operand& self, const Operand& target, double divisor, int slot) {
  constexpr int64_t kMostChunks = 256;
  const Rows x = in_order_of(self, self);
  const Rows y = in_order_of(self, target);
  const Tiling tiling = Tiling(x).costing(0.2);
  const auto run = [=](const Task& task) {
    const int64_t tiles = tiling.segments();
    const int64_t chunks = std::min(tiles, kMostChunks);
    std::array<double, kMostChunks> sums;
    tiling.share(task, chunks, 2, [&](const TileScratch& scratch, int64_t chunk) {
      double sum = 0;
      for (int64_t i = tiles * chunk / chunks; i < tiles * (chunk + 1) / chunks; ++i) {
        const Tile tile = tiling.tile(0, i);
        sum += row_math().sum_of_squared_differences(x.read<float>(scratch, tile, 0),
                                                     y.read<float>(scratch, tile, 1), tile.columns);
      }
      sums[chunk] = sum;
    });
    store_unaligned(std::accumulate(sums.begin(), sums.begin() + chunks, 0.0) / divisor,
                    task.data(slot));
  };
  return {.nanoseconds = tiling.nanoseconds(), .run = run};
}

}  // namespace

Work plan_mse_loss(const Operand& self, const Operand& target, int64_t reduction, Output out) {
  const aclDataType dtype = promoted(std::array<Input, 2>{self, target});
  const View all = broadcast_shape(std::array{&self, &target});
  if (reduction_from(reduction) == Reduction::kNone) {
    const Operand& squares = out.given_or(all.shape(), dtype);
    return float_or_double({&self, &target, &squares}) == ACL_DOUBLE
               ? map<SquaredDifference>({self, target}, {squares})
               : map_squared_errors(self, target, squares);
  }
  const bool is_mean = reduction_from(reduction) == Reduction::kMean;
  Steps steps;
  if (std::ranges::equal(self.shape(), target.shape()) && self.count() > 0 &&
      float_or_double({&self, &target}) == ACL_FLOAT) {
    const Operand& loss = reduced_output(out, self, Axes::kAll, false, dtype);
    const Operand total = steps.temporary(loss.shape(), ACL_DOUBLE);
    steps.add(sum_squared_errors(self, target, is_mean ? static_cast<double>(self.count()) : 1,
                                 total.slot));
    steps.add(plan_copy(total, loss));
    return steps.finish();
  }
  const auto reduce = is_mean ? mean_square_along : sum_of_squares_along;
  const Operand errors = steps.temporary(all.shape(), ACL_DOUBLE);
  steps.add(map<Difference>({self, target}, {errors}));
  steps.add(reduce(errors, Axes::kAll, reduced_output(out, errors, Axes::kAll, false, dtype)));
  return steps.finish();
}

}  // namespace foothill
