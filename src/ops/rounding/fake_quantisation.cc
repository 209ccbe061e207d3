// Quantises and converts back, as quantisation-aware training does.
#include <cmath>
#include <tuple>

#include "loops/axes.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/rounding/plans.h"

namespace foothill {
namespace {

// As in PyTorch, it multiplies by the scale's reciprocal, and NaN gets the least code.
struct FakeQuantise : ComputesIn<float, double> {
  static constexpr int kAttributes = 4;

  template <class T>
  std::tuple<T, bool> operator()(T x, T scale, T zero_point, T least, T most) const {
    const T code = std::nearbyint(x * (1 / scale)) + zero_point;
    const T kept = code > most ? most : code >= least ? code : least;
    return {(kept - zero_point) * scale, code == kept};
  }
};

void check_code_range(int64_t least, int64_t most) {
  if (least > most) refuse("quantMin is {}, but must not be above quantMax, {}", least, most);
}

Operand as_one_number(Operand operand) {
  if (operand.count() != 1) {
    refuse("{} has shape {}, but it must have one element", operand.name,
           list_text(operand.shape()));
  }
  operand.rank = 0;
  return operand;
}

}  // namespace

Work plan_fake_quant_per_tensor_affine_cachemask(const Operand& self, const Operand& scale,
                                                 const Operand& zero_point, float enabled,
                                                 int64_t least, int64_t most, Output out,
                                                 Output mask) {
  check_code_range(least, most);
  const Operand step = as_one_number(scale);
  const Operand zero = as_one_number(zero_point);
  const Operand& values = out.like(self);
  const Operand& in_range = mask.like(self, ACL_BOOL);
  if (enabled < 1) return in_turn({plan_copy(self, values), fill_with(in_range, scalar_of(true))});
  return not_in_place(
      map<FakeQuantise>({self, step, zero, scalar_of(least), scalar_of(most)}, {values, in_range}));
}

Work plan_fake_quant_per_channel_affine_cachemask(const Operand& self, const Operand& scale,
                                                  const Operand& zero_point, int64_t axis,
                                                  int64_t least, int64_t most, Output out,
                                                  Output mask) {
  check_code_range(least, most);
  if (axis < -self.rank || axis >= self.rank) {
    refuse("axis is {}, but self has rank {}", axis, self.rank);
  }
  const int channels = static_cast<int>(axis < 0 ? axis + self.rank : axis);
  const auto by_channel = [&](Operand operand) {
    require_shape(operand, self.shape().subspan(channels, 1), "one entry for each channel");
    while (operand.rank < self.rank - channels) operand = with_new_axis(operand, operand.rank);
    return operand;
  };
  const Operand steps = by_channel(scale);
  const Operand zeros = by_channel(zero_point);
  return not_in_place(map<FakeQuantise>({self, steps, zeros, scalar_of(least), scalar_of(most)},
                                        {out.like(self), mask.like(self, ACL_BOOL)}));
}

}  // namespace foothill
