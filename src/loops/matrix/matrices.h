// Products of tensors of any type.
#pragma once

#include "loops/matrix/float_product.h"

namespace foothill {

// The addend may be `out` itself, but the product is faster if it is not.
Work multiply_matrices(const ProductOperands& operands);

}  // namespace foothill
