// Sums and rotations of adjacent floats or doubles.
#pragma once

#include <cstdint>

namespace foothill {

template <class T>
struct RowMathOf {
  // Each is computed in doubles.
  double (*sum)(const T* x, int64_t count);
  double (*sum_of_squared_differences)(const T* x, const T* y, int64_t count);

  // out = x * cos + rotated(x) * sin, where pairs are adjacent or half a row apart. The rows follow
  // each other and have an even length, and `out` is no input.
  void (*rotate)(const T* x, const T* cos, const T* sin, bool adjacent_pairs, T* out, int64_t rows,
                 int64_t columns);
};

using RowMath = RowMathOf<float>;

// The loops for double are built for one SIMD target only.
template <class T = float>
RowMathOf<T> row_math();
template <>
RowMathOf<float> row_math();
template <>
RowMathOf<double> row_math();

}  // namespace foothill
