#include "loops/elementwise/fill.h"
#include "loops/variants.h"
#include "ops/foreach/plans.h"

namespace foothill {

Work plan_foreach_zero_inplace(OperandList x) {
  return for_each_member({{"x", x.size()}},
                         [&](size_t i) { return fill_with(x[i], Scalar{x[i].dtype}); });
}

}  // namespace foothill
