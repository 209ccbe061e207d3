#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/copy.h"
#include "ops/cast/cast_hazards.h"
#include "ops/cast/plans.h"

namespace foothill {
namespace {

void check_layouts(const Operand& self, const Operand& out) {
  for (const Operand* operand : {&self, &out}) {
    if (out.dtype == ACL_INT4 && !operand->is_contiguous()) {
      refuse("{} is {}, but a cast to INT4 needs it contiguous", operand->name,
             operand->describe());
    }
  }
  const int64_t last_axis = out.rank > 0 ? out.dims[out.rank - 1] : 1;
  if (bits_of(out.dtype) == 4 && last_axis % 2 != 0 && out.count() > 0) {
    fail(ACLNN_ERR_INNER_TILING_ERROR, "out has shape {}, but {} needs a last axis of even length",
         list_text(out.shape()), name_of(out.dtype));
  }
}

}  // namespace

Work plan_inplace_copy(const Operand& self_ref, const Operand& src) {
  return plan_copy(broadcast_to(src, self_ref), self_ref);
}

Work plan_cast(const Rules& rules, const Operand& self, aclDataType dtype, Output result) {
  const Operand& out = result.given_or(self.shape(), dtype);
  if (dtype != out.dtype) {
    refuse("dtype is {}, but it must be {}, that of out", name_of(dtype), name_of(out.dtype));
  }
  require_same_format(out, self);
  require_same_shape(out, self);
  check_layouts(self, out);
  return watching_for_hazards(plan_copy(self, out), rules, self, dtype);
}

}  // namespace foothill
