#include "loops/elementwise/copy.h"

#include "kernels/convert.h"
#include "loops/elementwise/loop.h"
#include "opbase/checks.h"

namespace foothill {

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
  return map_elements(FormulaPipeline(conversion_pipeline(from.dtype, to.dtype)),
                      std::array{&to, &from});
}

}  // namespace foothill
