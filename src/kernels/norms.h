// The inner loops of the layer and RMS norms and of their gradients, on floats or doubles. Their
// moments and their way of summing are those of kernels/plane_norms.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill {

// One row, whose normalised value is (x - centre) * scale.
template <class T>
struct LayerRow {
  const T* x;
  const T* weight;  // If it is null, it counts as 1.
  T centre;
  T scale;
  int64_t count;
  ptrdiff_t lead = 0;  // What lies this many bytes on from an element is prefetched with it.
};

struct SumPair {
  double plain = 0;
  double products = 0;

  void operator+=(SumPair other) { *this = {plain + other.plain, products + other.products}; }
};

template <class T>
struct NormKernels {
  // out = normalised * weight + bias. The bias may be null, and `out` may be x.
  void (*normalise_row)(const LayerRow<T>&, const T* bias, T* out);
  // Sums g = dy * weight, and g * normalised. Also adds dy * normalised to `of_weight`, and dy to
  // `of_bias`.
  SumPair (*sum_row_gradients)(const LayerRow<T>&, const T* dy, T* of_weight, T* of_bias);
  // out = (g - shift - normalised * slope) * scale
  void (*write_row_gradients)(const LayerRow<T>&, const T* dy, T shift, T slope, T* out);
  // Adds `parts` to `totals`, and clears them.
  void (*move_sums)(T* parts, double* totals, int64_t count);
};

// The loops for double are built for one SIMD target only.
template <class T>
NormKernels<T> norm_kernels();
template <>
NormKernels<float> norm_kernels();
template <>
NormKernels<double> norm_kernels();

}  // namespace foothill
