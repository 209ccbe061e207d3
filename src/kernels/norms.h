// The inner loops of the layer and RMS norms and of their gradients, on floats or doubles. Their
// moments and their way of summing are those of kernels/plane_norms.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill {

// Rows that follow each other. A row's normalised value is (x - centre) * scale.
template <class T>
struct LayerRows {
  const T* x;
  const T* weight;   // If it is null, it counts as 1.
  const T* centres;  // If it is null, they count as 0.
  const T* scales;
  int64_t rows;
  int64_t columns;
  ptrdiff_t lead = 0;  // What lies this many bytes on from an element is prefetched with it.
};

struct SumPair {
  double plain = 0;
  double products = 0;
};

template <class T>
struct NormKernels {
  // out = normalised * weight + bias. The bias may be null, and `out` may be x.
  void (*normalise_rows)(const LayerRows<T>&, const T* bias, T* out);
  // Adds g = dy * weight, and g * normalised, to each row's sums. Also adds dy * normalised to
  // `of_weight`, and dy to `of_bias`.
  void (*sum_row_gradients)(const LayerRows<T>&, const T* dy, SumPair* sums, T* of_weight,
                            T* of_bias);
  // out = (g - mean of g - normalised * mean of g * normalised) * scale, where the sums have
  // `length` terms. Without centres, the mean of g is left out.
  void (*write_row_gradients)(const LayerRows<T>&, const T* dy, const SumPair* sums, double length,
                              T* out);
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
