#include "loops/index/combining.h"

#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/index/made_operands.h"
#include "loops/promotion.h"

namespace foothill {
namespace {

// A real count is at least 1, but the padding of a block is 0.
struct MeanOfSum : ComputesIn<int64_t, double, Complex128> {
  static constexpr double kNanoseconds = 2;
  template <class T>
  T operator()(T sum, T count) const {
    if constexpr (std::is_integral_v<T>) {
      return count < 1 ? 0 : sum / count - (sum % count < 0 ? 1 : 0);
    } else {
      return sum / count;
    }
  }
};

// A sum of integers wraps alike in any width.
aclDataType combining_type(aclDataType dtype, Combine combine) {
  return combine == Combine::kAdd && category_of(dtype) < Category::kFloat ? dtype
                                                                           : computing_type(dtype);
}

// The same places of a temporary.
Selection shadow_of(Steps& steps, Selection selection, aclDataType dtype) {
  selection.table = steps.temporary(selection.table.shape(), dtype);
  return selection;
}

void scatter_number(Steps& steps, const Selection& selection, const View& dense, int64_t number,
                    Combine combine) {
  const Operand numbers =
      repeated_value(steps, "a number", scalar_of(number), selection.table, dense.shape());
  steps.add(scatter(selection, numbers, combine));
}

void divide_by_counts(Steps& steps, const Selection& selection, const Operand& sums,
                      OldValues old_values) {
  const Selection tally = shadow_of(steps, selection, ACL_INT64);
  scatter_number(steps, tally, sums, old_values == OldValues::kIncluded ? 1 : 0, Combine::kReplace);
  scatter_number(steps, tally, sums, 1, Combine::kAdd);
  const Operand counts = steps.temporary(sums.shape(), ACL_INT64);
  steps.add(gather(tally, counts));
  steps.add(map<MeanOfSum>({sums, counts}, {sums}));
}

}  // namespace

Work combine_into(const Selection& selection, const Operand& source, Combine combine, Work prepare,
                  OldValues old_values) {
  const aclDataType wide = combining_type(selection.table.dtype, combine);
  const bool includes_old = old_values == OldValues::kIncluded;
  const bool only_combines = includes_old && combine != Combine::kMean;
  // `prepare` writes the whole table anyway, and converting all of a small one takes few passes.
  const bool widens_all =
      prepare.run && only_combines && selection.table.count() / 2 < source.count();
  const auto needs_no_shadow = [&] {
    return wide == selection.table.dtype ||
           (!widens_all && scatter_rounds_once(selection, source, combine));
  };
  if (combine == Combine::kReplace || (only_combines && needs_no_shadow())) {
    return scatter(selection, source, combine, std::move(prepare));
  }
  Steps steps;
  const Selection shadow = shadow_of(steps, selection, wide);
  if (widens_all) {
    steps.add(scatter(shadow, source, combine,
                      in_turn({std::move(prepare), plan_copy(selection.table, shadow.table)})));
    steps.add(plan_copy(shadow.table, selection.table));
    return steps.finish();
  }
  // Only the selected places of the shadow are ever touched.
  const Operand staged = steps.temporary(source.shape(), wide);
  if (includes_old) {
    steps.add(gather(selection, staged, std::exchange(prepare, {})));
    steps.add(scatter(shadow, staged, Combine::kReplace));
  } else if (combine == Combine::kMax || combine == Combine::kMin) {
    steps.add(scatter(shadow, source, Combine::kReplace));
  } else {
    scatter_number(steps, shadow, source, combine == Combine::kMultiply ? 1 : 0, Combine::kReplace);
  }
  steps.add(scatter(shadow, source, combine == Combine::kMean ? Combine::kAdd : combine));
  steps.add(gather(shadow, staged));
  if (combine == Combine::kMean) divide_by_counts(steps, selection, staged, old_values);
  steps.add(scatter(selection, staged, Combine::kReplace, std::move(prepare)));
  return steps.finish();
}

Work sum_into(const Selection& selection, const Operand& source) {
  const Operand& table = selection.table;
  const aclDataType wide = combining_type(table.dtype, Combine::kAdd);
  Steps steps;
  const Selection sums = wide == table.dtype ? selection : shadow_of(steps, selection, wide);
  steps.add(scatter(sums, source, Combine::kAdd, fill_with(sums.table, Scalar{wide})));
  if (wide != table.dtype) steps.add(plan_copy(sums.table, table));
  return steps.finish();
}

}  // namespace foothill
