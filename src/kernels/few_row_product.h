// Products with so few rows that packing the right factor would not pay. It is read where it lies,
// in its own type, and from memory only once.
#pragma once

#include "kernels/tile_product.h"

namespace foothill {

// sums += left * right. A sum does not depend on which columns are computed with it.
struct FewRowProduct {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  const std::byte* left;  // Rows of floats.
  int64_t left_pitch;     // In bytes.
  InputMatrix right;
  float* sums;  // Each row has room up to a multiple of 16 columns.
  int64_t sums_pitch;
};

constexpr int64_t kMostRowsForDots = 4;

// For a right factor whose row stride is 1, and at most kMostRowsForDots rows.
void add_column_dots(const FewRowProduct& job);

// For a right factor whose column stride is 1.
void add_scaled_rows(const FewRowProduct& job);

}  // namespace foothill
