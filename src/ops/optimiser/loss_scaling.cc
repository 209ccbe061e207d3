// The two operators behind PyTorch's GradScaler.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include <vector>

#include "loops/elementwise/fill.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/rows/tiling.h"
#include "ops/optimiser/plans.h"
#include "ops/optimiser/single_number.h"
#include "ops/optimiser/updates.h"

namespace foothill {
namespace {

struct NextScale : ComputesIn<float> {
  static constexpr int kAttributes = 5;
  static constexpr double kNanoseconds = 2;
  template <class T>
  std::tuple<T, int64_t> operator()(T scale, int64_t tracker, T found_inf, double growth,
                                    double backoff, int64_t interval) const {
    if (found_inf != 0) return {static_cast<T>(scale * backoff), 0};
    if (tracker + 1 != interval) return {scale, tracker + 1};
    const auto grown = static_cast<T>(scale * growth);
    return {std::isfinite(grown) ? grown : scale, 0};
  }
};

// All of its elements as one row, in the order in which they lie.
Rows in_memory_order(const Operand& operand) {
  std::vector<int> order(operand.rank);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater<>(),
                    [&](int axis) { return std::abs(stride_of(operand, axis)); });
  Axes columns;
  for (const int axis : order) columns.add(operand, axis);
  return {operand, Axes(), columns, operand.dtype};
}

class ScaledGradient {
 public:
  explicit ScaledGradient(const Operand& operand)
      : dtype_(operand.dtype), elements_(in_memory_order(operand)), tiling_(elements_) {}

  double nanoseconds() const { return tiling_.nanoseconds(); }

  // Returns whether every element was finite.
  bool unscale(const Task& task, double factor) const {
    std::atomic<bool> is_finite = true;
    tiling_.share(task, tiling_.segments(), 1, [&](const TileScratch& scratch, int64_t segment) {
      const Tile tile = tiling_.tile(0, segment);
      // They lie in the gradient or in scratch, and either may be written.
      auto* values = const_cast<std::byte*>(elements_.read<std::byte>(scratch, tile, 0));
      if (!scale_finite(dtype_, values, tile.columns, factor)) is_finite = false;
      elements_.write(scratch, tile, values);
    });
    return is_finite;
  }

 private:
  aclDataType dtype_;
  Rows elements_;
  Tiling tiling_;
};

}  // namespace

Work plan_foreach_non_finite_check_and_unscale(OperandList scaled_grads, const Operand& found_inf,
                                               const Operand& inv_scale) {
  std::vector<ScaledGradient> gradients(scaled_grads.begin(), scaled_grads.end());
  double nanoseconds = 0;
  for (const ScaledGradient& gradient : gradients) nanoseconds += gradient.nanoseconds();
  return {
      .nanoseconds = nanoseconds,
      .run = [gradients = std::move(gradients), scale = single_number(inv_scale),
              raise_flag = fill_with(single_number(found_inf), scalar_of(1.0))](const Task& task) {
        const double factor = number_in(task, scale);
        bool is_finite = true;
        for (const ScaledGradient& each : gradients) is_finite &= each.unscale(task, factor);
        if (!is_finite) raise_flag.run(task);
      }};
}

Work plan_amp_update_scale(const Operand& current_scale, const Operand& growth_tracker,
                           const Operand& found_inf, double growth_factor, double backoff_factor,
                           int64_t growth_interval, Output new_scale, Output new_growth_tracker) {
  return map<NextScale>(
      {single_number(current_scale), single_number(growth_tracker), single_number(found_inf),
       scalar_of(growth_factor), scalar_of(backoff_factor), scalar_of(growth_interval)},
      {single_number(new_scale.given_or(current_scale.shape(), ACL_FLOAT)),
       single_number(new_growth_tracker.given_or(growth_tracker.shape(), ACL_INT32))});
}

}  // namespace foothill
