#include "kernels/shrink.h"

#include <cmath>

#include "base/arithmetic.h"
#include "kernels/convert.h"
#include "ops/elementwise/loop.h"
#include "ops/plans.h"

namespace foothill {

Work plan_softshrink(const Rules& /*rules*/, const Operand& self, const Scalar& lambd,
                     const Operand& out) {
  require_same_shape(out, self);
  const auto lambda = load_unaligned<float>(lambd.bytes.data());
  if (!(lambda >= 0)) refuse("lambd is {}, but must be at least 0", lambda);
  Pipeline pipeline = softshrink_pipeline(self.dtype, lambda);
  append_conversion(pipeline, self.dtype, out.dtype);
  return map_elements(pipeline, {&self}, out);
}

Work plan_hard_shrink_grad(const Rules& /*rules*/, const Operand& grad_output, const Operand& self,
                           double lambd, const Operand& out) {
  require_same_dtype(self, grad_output);
  require_same_dtype(out, grad_output);
  require_same_shape(self, grad_output);
  require_same_shape(out, grad_output);
  if (std::isnan(lambd)) refuse("lambd is nan, but must be a number");
  return map_elements(pass_outside_band_pipeline(self.dtype, static_cast<float>(lambd)),
                      {&grad_output, &self}, out);
}

}  // namespace foothill
