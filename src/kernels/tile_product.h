// One thread's product of two packed factors, summed in float32. Each sum takes its terms in order
// of depth, so it does not depend on which rows and columns are computed with it.
//
// A packed factor is made of 32-bit words. A word is a float, or for the bfloat16 instructions a
// pair of neighbours in depth. The left factor is rows of words. The right factor is panels of a
// few columns, one after another, and a panel is dense rows of one word for each column.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"
#include "base/arithmetic.h"
#include "base/scratch.h"
#include "kernels/prefetcher.h"

namespace foothill {

constexpr int64_t kPackedWordBytes = 4;

// Of FLOAT, FLOAT16 or BF16, at any alignment. Strides count elements.
template <class Byte>
struct MatrixOf {
  Byte* data = nullptr;
  aclDataType dtype = ACL_FLOAT;
  int64_t row_stride = 0;
  int64_t column_stride = 1;

  int64_t element_bytes() const { return dtype == ACL_FLOAT ? 4 : 2; }
  MatrixOf from(int64_t row, int64_t column) const {
    return {data + (row * row_stride + column * column_stride) * element_bytes(), dtype, row_stride,
            column_stride};
  }
  MatrixOf transposed() const { return {data, dtype, column_stride, row_stride}; }
};
using InputMatrix = MatrixOf<const std::byte>;
using OutputMatrix = MatrixOf<std::byte>;

// The range of some bfloat16 values, as their bits without the sign.
struct MagnitudeRange {
  uint16_t below_least = UINT16_MAX;  // One less than the least that is not zero.
  uint16_t greatest = 0;

  void include(MagnitudeRange other) {
    below_least = std::min(below_least, other.below_least);
    greatest = std::max(greatest, other.greatest);
  }
};

// The bfloat16 instructions take subnormal numbers for zero, and raise no flag on overflow. This
// says that neither can happen in sums of `depth` products of such factors.
bool suits_bf16_instructions(MagnitudeRange left, MagnitudeRange right, int64_t depth);

// Masks for the column of an addend. One that is the same in all columns needs only the first 64.
constexpr int64_t kEveryColumn = -1;
constexpr int64_t kRepeatedColumns = 63;

// sums = left * right + addend. Exactly `rows` by `columns` floats are written, at any alignment.
struct TileProduct {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  // It needs no packing if it has the kernels' type, and zeros up to a multiple of depth_step.
  const std::byte* left;
  int64_t left_pitch;      // In bytes.
  const std::byte* right;  // Packed with this depth. It may start and end at any panel.
  float* sums;
  int64_t sums_pitch;
  const float* addend = nullptr;  // It may be `sums`.
  int64_t addend_pitch = 0;
  int64_t addend_mask = kEveryColumn;
  UpcomingList upcoming = {};
};

struct TileKernels {
  aclDataType dtype;      // FLOAT kernels pack any of the three types, and BF16 kernels only BF16.
  int64_t tile_rows;      // `multiply` is fastest on multiples of this.
  int64_t panel_columns;  // The last panel has fewer: it is padded to a multiple of column_step.
  int64_t column_step;
  int64_t depth_step;
  int64_t best_depth;  // With more, a tile's rows do not stay in the first cache.
  double nanoseconds_per_product;
  void (*multiply)(const TileProduct&);

  int64_t words(int64_t depth) const {
    return dtype == ACL_FLOAT ? depth : round_up(depth, depth_step) / 2;
  }
  // An odd number of cache lines, so that the rows fall in different sets.
  int64_t left_pitch(int64_t depth) const {
    return (ceil_div<int64_t>(words(depth) * kPackedWordBytes, kCacheLineBytes) | 1) *
           static_cast<int64_t>(kCacheLineBytes);
  }
  int64_t right_bytes(int64_t depth, int64_t columns) const {
    return words(depth) * round_up(columns, column_step) * kPackedWordBytes;
  }

  // They are fast if one stride is 1 and `to` starts a cache line. Only BF16 kernels find the
  // range.
  MagnitudeRange pack_left(const InputMatrix& left, int64_t rows, int64_t depth,
                           std::byte* to) const;
  MagnitudeRange pack_right(const InputMatrix& right, int64_t depth, int64_t columns,
                            std::byte* to) const;
};

const TileKernels& float_tile_kernels();

// Each is null if the processor, the system or FOOTHILL_SIMD rules out its instructions.
const TileKernels* bf16_dot_kernels();
const TileKernels* amx_kernels();
// Whichever of the two is faster than the FLOAT kernels, or null.
const TileKernels* bf16_tile_kernels();

}  // namespace foothill
