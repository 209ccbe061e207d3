// The last step of a product: adding the bias, and rounding to the result's type.
#pragma once

#include "kernels/tile_product.h"

namespace foothill {

struct FinishedSums {
  int64_t rows;
  int64_t columns;
  float* sums;  // Each row has room up to a multiple of 16 columns. They may be overwritten.
  int64_t sums_pitch;
  const float* bias = nullptr;  // At any alignment.
  int64_t bias_pitch = 0;
  int64_t bias_mask = kEveryColumn;
};

void write_rounded(const FinishedSums& finished, const OutputMatrix& out);

}  // namespace foothill
