// Inner loops for the factors of the general product. The order of a sum depends only on its
// length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"

namespace foothill {

// Every target's panel width divides this.
constexpr int64_t kWidestPanel = 64;

// Quantised weights are taken this many at a time.
constexpr int64_t kWeightBlock = 32;

// One row times several columns. Each column's elements are adjacent, and are read in place and in
// their own type.
struct ColumnDots {
  const float* x;  // For INT4, each block has its even elements first and its odd ones after.
  int64_t depth;
  const std::byte* columns;
  int64_t pitch;  // In bytes.
  int64_t count;
  float* out;
  bool adds;
  // For INT8 and INT4, whose depth is whole groups of whole blocks: each column's scales in turn.
  const float* scales = nullptr;
  int64_t group = 0;
};
using DotKernel = void (*)(const ColumnDots&);

struct ProductKernels {
  // For FLOAT, FLOAT16, BF16, INT8 and INT4.
  DotKernel (*dots_for)(aclDataType dtype);
  // Each byte holds a column's 4-bit codes for two rows, the first in the low half.
  void (*split_nibbles)(const int8_t* pairs, int64_t rows, int64_t columns, int8_t* codes);
  // out = (code + offset) * scale, with one offset and scale for each column. Offsets may be null.
  void (*dequantise)(const int8_t* codes, int64_t rows, int64_t columns, const float* offsets,
                     const float* scales, float* out);
};

ProductKernels product_kernels();

}  // namespace foothill
