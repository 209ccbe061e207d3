#include "loops/axes.h"
#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/wrapping.h"
#include "opbase/steps.h"
#include "ops/matrix/plans.h"

namespace foothill {
namespace {

struct Determinant : ComputesIn<int64_t, double, Complex128> {
  template <class T>
  T operator()(T a, T b, T c, T d) const {
    return static_cast<T>(wrapping(a) * wrapping(d) - wrapping(b) * wrapping(c));
  }
};

}  // namespace

Work plan_linalg_cross(const Operand& self, const Operand& other, int64_t dim, Output result) {
  constexpr int kLength = 3;
  const int axis = axis_of("dim", dim, self);
  for (const Operand* operand : {&self, &other}) {
    if (operand->rank != self.rank || with_an_axis(*operand).dims[axis] != kLength) {
      refuse("{} has shape {}, but it must have the rank of self, and length 3 on axis {}",
             operand->name, list_text(operand->shape()), axis);
    }
  }
  const Operand& out =
      result.with_shape(broadcast_shape(std::array{&self, &other}).shape(),
                        common_type(self.dtype, other.dtype), "that of the inputs, broadcast");
  const auto part = [&](const Operand& whole, int i) {
    return narrowed(whole, axis, i % kLength, 1);
  };
  Steps steps;
  for (int i = 0; i < kLength; ++i) {
    steps.add(map<Determinant>(
        {part(self, i + 1), part(self, i + 2), part(other, i + 1), part(other, i + 2)},
        {part(out, i)}));
  }
  return steps.finish();
}

}  // namespace foothill
