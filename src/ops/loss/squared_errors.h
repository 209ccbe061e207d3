// The fast ways of MseLoss, for tensors that are not DOUBLE.
#pragma once

#include "runtime/plan.h"

namespace foothill {

// (self - target)² in float32, within two roundings. formulas.cc defines it.
Work map_squared_errors(const Operand& self, const Operand& target, const Operand& out);

// Whether sum_squared_errors takes these two. They must also have one shape, with some elements.
bool can_sum_in_one_pass(const Operand& self, const Operand& target);

// The sum or the mean of the squares, in double and with no temporary of their size.
Work sum_squared_errors(const Operand& self, const Operand& target, bool is_mean,
                        const Operand& out);

}  // namespace foothill
