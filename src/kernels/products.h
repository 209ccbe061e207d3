// Decoding the codes of a quantised weight, for the general product.
#pragma once

#include <cstdint>

namespace foothill {

struct ProductKernels {
  // Each byte holds a column's 4-bit codes for two rows, the first in the low half.
  void (*split_nibbles)(const int8_t* pairs, int64_t rows, int64_t columns, int8_t* codes);
  // out = (code + offset) * scale, with one offset and scale for each column. Offsets may be null.
  void (*dequantise)(const int8_t* codes, int64_t rows, int64_t columns, const float* offsets,
                     const float* scales, float* out);
};

ProductKernels product_kernels();

}  // namespace foothill
