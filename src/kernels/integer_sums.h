// Sums of the rows or the columns of a matrix of 64-bit integers. They wrap.
#pragma once

#include <cstdint>

namespace foothill {

// Rows start `pitch` elements apart. It adds to what `totals` holds.
using IntegerSums = void (*)(const uint64_t* x, int64_t pitch, int64_t rows, int64_t columns,
                             bool of_columns, uint64_t* totals);

IntegerSums integer_sums();

}  // namespace foothill
