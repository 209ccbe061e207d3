#include "ops/activation/family.h"

#include "loops/elementwise/loop.h"
#include "loops/scalars.h"
#include "opbase/checks.h"

namespace foothill {

Work activate(Activation formula, const Operand& self, const Operand& out,
              std::initializer_list<std::reference_wrapper<const Scalar>> attributes) {
  require_same_shape(out, self);
  Pipeline pipeline(bits_of(ACL_FLOAT));
  int index = 0;
  for (const Scalar& value : attributes) pipeline.attributes().set(index++, value_of<float>(value));
  convert_input(pipeline, 0, self.dtype, ACL_FLOAT);
  pipeline.add(activation_kernel(formula), bits_of(ACL_FLOAT));
  append_conversion(pipeline, ACL_FLOAT, out.dtype);
  return map_elements(pipeline, {&self}, out);
}

Activation gelu_form(int64_t approximate) {
  if (approximate != 0 && approximate != 1) {
    refuse("approximate is {}, but must be 0 (erf) or 1 (tanh)", approximate);
  }
  return approximate == 0 ? Activation::kGeluByErf : Activation::kGeluByTanh;
}

}  // namespace foothill
