#include "ops/foreach/round_off.h"

#include "loops/scalars.h"
#include "loops/variants.h"
#include "ops/foreach/plans.h"
#include "ops/rounding/plans.h"

namespace foothill {

Work round_off(const Operand& x, const Scalar& mode, Output out) {
  const auto code = value_of<int64_t>(mode);
  if (code == 1) return plan_round(x, out);
  if (code == 2) return plan_floor(x, out);
  if (code == 3) return plan_ceil(x, out);
  if (code == 5) return plan_trunc(x, out);
  if (code == 7) return plan_frac(x, out);
  refuse("roundMode is {}, but must be 1 (round), 2 (floor), 3 (ceil), 5 (trunc) or 7 (frac)",
         code);
}

Work plan_foreach_round_off_number_v2(OperandList x, const Scalar& round_mode,
                                      const OutputList& out) {
  return for_each_member({{"x", x.size()}, {"out", out.size()}},
                         [&](size_t i) { return round_off(x[i], round_mode, out[i]); });
}

}  // namespace foothill
