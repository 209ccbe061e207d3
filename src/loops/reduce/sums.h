// Sums and means over any axes, for operators and for the steps of composed ones.
#pragma once

#include "loops/rows/rows.h"

namespace foothill {

// The bits of `axes` name the axes to reduce, and Axes::kAll names them all. `out` has the axes
// that are left, and any number of further axes of length 1.
//
// For a float or complex `out`, the sum is kept in doubles and rounded once, and it overflows only
// if the result does. For any other, the elements are converted to INT64 and the sum wraps.
Work sum_along(const Operand& self, uint32_t axes, const Operand& out);

// As sum_along, with 0 for each NaN. `self` has floats of up to 32 bits, and `out` has floats.
Work sum_of_numbers_along(const Operand& self, uint32_t axes, const Operand& out);

// The mean of no elements is NaN.
Work mean_along(const Operand& self, uint32_t axes, const Operand& out);

// The same for the squares of real elements. A mean may fit although one square does not.
Work sum_of_squares_along(const Operand& self, uint32_t axes, const Operand& out);
Work mean_square_along(const Operand& self, uint32_t axes, const Operand& out);

}  // namespace foothill
