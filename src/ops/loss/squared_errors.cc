#include "ops/loss/squared_errors.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "kernels/row_math.h"
#include "loops/elementwise/copy.h"
#include "loops/float_or_double.h"
#include "loops/rows/tiling.h"
#include "opbase/steps.h"

namespace foothill {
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
Work sum_in_chunks(const Operand& self, const Operand& target, double divisor, int slot) {
  constexpr int64_t kMostPartialSums = 256;
  const Rows x = in_order_of(self, self);
  const Rows y = in_order_of(self, target);
  const Tiling tiling = Tiling(x).costing(0.2);
  const auto run = [=](const Task& task) {
    const int64_t tiles = tiling.segments();
    const int64_t chunks = std::min(tiles, kMostPartialSums);
    std::array<double, kMostPartialSums> sums;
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

bool can_sum_in_one_pass(const Operand& self, const Operand& target) {
  return std::ranges::equal(self.shape(), target.shape()) && self.count() > 0 &&
         float_or_double({&self, &target}) == ACL_FLOAT;
}

Work sum_squared_errors(const Operand& self, const Operand& target, bool is_mean,
                        const Operand& out) {
  Steps steps;
  const Operand total = steps.temporary(out.shape(), ACL_DOUBLE);
  steps.add(
      sum_in_chunks(self, target, is_mean ? static_cast<double>(self.count()) : 1, total.slot));
  steps.add(plan_copy(total, out));
  return steps.finish();
}

}  // namespace foothill
