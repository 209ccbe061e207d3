// Sums and scalings of adjacent floats or doubles, for reductions and norms.
#pragma once

#include <cstdint>

namespace foothill {

// Of a gradient g: the sums of g and of g * (x - centre).
struct GradientSums {
  double plain = 0;
  double centred = 0;
};

template <class T>
struct RowMathOf {
  // Each is summed in doubles.
  double (*sum)(const T* x, int64_t count);
  double (*sum_of_squares)(const T* x, int64_t count, double centre);

  // out = (x - centre) * scale * weight + bias. The weight and the bias may be null.
  void (*normalise)(const T* x, T centre, T scale, const T* weight, const T* bias, T* out,
                    int64_t count);

  // Here and below, g is dy * weight, or dy if the weight is null.
  GradientSums (*sum_gradients)(const T* dy, const T* weight, const T* x, double centre,
                                int64_t count);

  // out = (g - shift - (x - centre) * scale * slope) * scale
  void (*input_gradients)(const T* dy, const T* weight, const T* x, T centre, T scale, T shift,
                          T slope, T* out, int64_t count);

  // of_weight += dy * (x - centre) * scale, and of_bias += dy.
  void (*add_weight_gradients)(const T* dy, const T* x, double centre, double scale,
                               double* of_weight, double* of_bias, int64_t count);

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
