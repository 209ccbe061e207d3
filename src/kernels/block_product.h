// One thread's part of a product of float32, float16 or bfloat16 matrices, cut to fit the caches.
#pragma once

#include "kernels/tile_product.h"

namespace foothill {

// out = left * right + bias. No size is 0, and `out` shares no memory with the others.
struct MatrixProduct {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  InputMatrix left;
  InputMatrix right;
  OutputMatrix out;
  InputMatrix bias = {};  // Its data may be null.

  MatrixProduct transposed() const {
    return {columns,          rows, depth, right.transposed(), left.transposed(), out.transposed(),
            bias.transposed()};
  }
  MatrixProduct part(int64_t row, int64_t height, int64_t column, int64_t width) const {
    return {height,
            width,
            depth,
            left.from(row, 0),
            right.from(0, column),
            out.from(row, column),
            bias.data == nullptr ? bias : bias.from(row, column)};
  }
};

struct FactorRanges {
  MagnitudeRange left;
  MagnitudeRange right;

  void include(const FactorRanges& other) {
    left.include(other.left);
    right.include(other.right);
  }
};

// The method fixes the order of each sum. So a product's parts give the same bits however it is
// cut, as long as they use the method of the whole.
class ProductMethod {
 public:
  // Only the shape, the types and the strides count.
  ProductMethod(const MatrixProduct& whole, const TileKernels& kernels);

  // Whether the transpose of the product is the faster one to compute.
  static bool prefers_transpose(const MatrixProduct& whole);
  // Whether the product is computed without tile kernels.
  static bool has_few_rows(const MatrixProduct& whole);

  const TileKernels& kernels() const { return *kernels_; }
  // The left factor is read once for each so many columns.
  int64_t block_columns() const { return block_columns_; }

  // It uses the thread's scratch memory. With BF16 kernels, it returns the factors' ranges.
  FactorRanges multiply(const MatrixProduct& part) const;

 private:
  void multiply_few_rows(const MatrixProduct& part) const;

  const TileKernels* kernels_;
  bool has_few_rows_;
  int64_t block_depth_;
  int64_t block_columns_;
};

}  // namespace foothill
