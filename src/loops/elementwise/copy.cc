#include "loops/elementwise/copy.h"

#include "kernels/convert.h"
#include "loops/elementwise/loop.h"
#include "opbase/checks.h"

namespace foothill {
namespace {

// Whether it is one element of whole bytes, many times over.
bool repeats_one_element(const View& view) {
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.dims[axis] != 1 && view.strides[axis] != 0) return false;
  }
  return bits_of(view.dtype) >= 8 && view.count() > 1;
}

}  // namespace

Work plan_copy(const Operand& from, const Operand& to) {
  const auto is_number = [](aclDataType dtype) {
    return bits_of(dtype) >= 4 && bits_of(dtype) != 6 && dtype != ACL_FLOAT8_E8M0;
  };
  const bool possible = from.dtype == to.dtype ? bits_of(to.dtype) >= 4 && bits_of(to.dtype) != 6
                                               : is_number(from.dtype) && is_number(to.dtype) &&
                                                     from.dtype != ACL_INT4;
  if (!possible) {
    refuse("{} has dtype {}, which cannot be copied to {}", from.name, name_of(from.dtype),
           name_of(to.dtype));
  }
  require_same_shape(to, from);
  if (repeats_one_element(from) && bits_of(to.dtype) >= 8) {
    FormulaPipeline fill(fill_kernel(), true);
    fill.add_output(Pipeline(bits_of(to.dtype)));
    fill.add_input(conversion_pipeline(from.dtype, to.dtype));
    return map_elements(std::move(fill), std::array{&to, &from});
  }
  return map_elements(FormulaPipeline(conversion_pipeline(from.dtype, to.dtype)),
                      std::array{&to, &from});
}

}  // namespace foothill
