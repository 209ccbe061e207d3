#include "loops/elementwise/fill.h"

#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/loop.h"
#include "loops/imaginary_parts.h"
#include "loops/scalars.h"
#include "opbase/steps.h"
#include "ops/shape/plans.h"
#include "runtime/task.h"

namespace foothill {

Work fill_with(const Operand& out, const Scalar& value) {
  // A fill's pattern has at most 64 bits, so a wider element is copied from a temporary.
  if (out.dtype == ACL_COMPLEX128) {
    Steps steps;
    const Operand element = steps.temporary({}, out.dtype);
    steps.add({.run = [slot = element.slot, bytes = converted(value, out.dtype).bytes](
                          const Task& task) { std::ranges::copy(bytes, task.data(slot)); }});
    steps.add(plan_copy(broadcast_to(element, out), out));
    return steps.finish();
  }
  return map_elements(fill_pipeline(bits_of(out.dtype), code_of(value, out.dtype)), {}, out);
}

Work plan_inplace_zero(const Operand& self_ref) {
  return fill_with(self_ref, Scalar{self_ref.dtype});
}

Work plan_inplace_fill_scalar(const Operand& self_ref, const Scalar& value) {
  require_room_for_imaginary_part("value", value, self_ref);
  return fill_with(self_ref, value);
}

}  // namespace foothill
