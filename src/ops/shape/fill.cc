#include "loops/elementwise/fill.h"
#include "loops/imaginary_parts.h"
#include "ops/shape/plans.h"

namespace foothill {

Work plan_inplace_zero(const Operand& self_ref) {
  return fill_with(self_ref, Scalar{self_ref.dtype});
}

Work plan_inplace_fill_scalar(const Operand& self_ref, const Scalar& value) {
  require_room_for_imaginary_part("value", value, self_ref);
  return fill_with(self_ref, value);
}

}  // namespace foothill
