#include "loops/elementwise/fill.h"
#include "loops/elementwise/copy.h"
#include "loops/imaginary_parts.h"
#include "loops/index/made_operands.h"
#include "opbase/steps.h"
#include "ops/shape/plans.h"

namespace foothill {

Work plan_inplace_zero(const Operand& self_ref) {
  return fill_with(self_ref, Scalar{self_ref.dtype});
}

Work plan_inplace_one(const Operand& self_ref) { return fill_with(self_ref, scalar_of(1.0F)); }

Work plan_inplace_fill_tensor(const Operand& self_ref, const Operand& value) {
  Steps steps;
  const Operand values = repeated_value(steps, "value", value, self_ref, self_ref.shape());
  steps.add(plan_copy(values, self_ref));
  return steps.finish();
}

Work plan_inplace_fill_scalar(const Operand& self_ref, const Scalar& value) {
  require_room_for_imaginary_part("value", value, self_ref);
  return fill_with(self_ref, value);
}

}  // namespace foothill
