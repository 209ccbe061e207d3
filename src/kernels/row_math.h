// Sums and scalings of adjacent floats, for reductions and norms.
#pragma once

#include <cstdint>

namespace foothill {

struct RowMath {
  // Each is summed in doubles.
  double (*sum)(const float* x, int64_t count);
  double (*sum_of_magnitudes)(const float* x, int64_t count);
  double (*sum_of_squares)(const float* x, int64_t count, double centre);

  // out = (x - centre) * scale * weight + bias. The weight and the bias may be null.
  void (*normalise)(const float* x, float centre, float scale, const float* weight,
                    const float* bias, float* out, int64_t count);

  // out = x * cos + rotated(x) * sin, where pairs are adjacent or half a row apart. The count is
  // even, and `out` is no input.
  void (*rotate)(const float* x, const float* cos, const float* sin, bool adjacent_pairs,
                 float* out, int64_t count);
};

RowMath row_math();

}  // namespace foothill
