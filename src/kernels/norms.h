// The inner loops of the norms and of their gradients, on floats or doubles.
//
// Moments are summed in double. Gradients are summed in T for a few dozen terms at a time, and
// those sums are added in double. The order of a sum depends only on the counts that are given.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill {

// Rows of adjacent elements that start `pitch` elements apart.
template <class T>
struct NormRows {
  T* data = nullptr;
  int64_t pitch = 0;
  ptrdiff_t lead = 0;  // What lies this many bytes on from an element is prefetched with it.
};

// The lead from one place to another, or none if that is null.
inline ptrdiff_t bytes_between(const void* from, const void* to) {
  if (to == nullptr) return 0;
  return static_cast<ptrdiff_t>(reinterpret_cast<uintptr_t>(to) -
                                reinterpret_cast<uintptr_t>(from));
}

// Each row holds `length` adjacent elements of each of some planes. A plane's elements share their
// terms and their sums.
template <class T>
struct PlaneTile {
  NormRows<const T> x = {};
  NormRows<const T> dy = {};
  NormRows<T> out = {};
  int64_t rows = 1;
  int64_t planes = 1;
  int64_t length = 1;
};

// These and the sums have an entry for each plane of a tile.
template <class T>
struct PlaneTerms {
  T* centre;
  T* slope;
  T* shift;
  T* gain;
};

struct PlaneSums {
  double* plain;
  double* products;
};

// One row of a layer norm, whose normalised value is (x - centre) * scale.
template <class T>
struct LayerRow {
  const T* x;
  const T* weight;  // If it is null, it counts as 1.
  T centre;
  T scale;
  int64_t count;
  ptrdiff_t lead = 0;
};

struct SumPair {
  double plain = 0;
  double products = 0;

  void operator+=(SumPair other) { *this = {plain + other.plain, products + other.products}; }
};

template <class T>
struct NormKernels {
  // With d = x - centre, adds d to `plain` and d * d to `products`. Null centres count as 0, and
  // then `plain` is left alone.
  void (*add_moments)(const PlaneTile<T>&, const T* centres, PlaneSums);
  // Adds dy to `plain`, and dy * (x - centre) * slope to `products`.
  void (*add_gradients)(const PlaneTile<T>&, const PlaneTerms<T>&, PlaneSums);
  // out = (x - centre) * slope + shift, plus dy * gain if the tile has a dy.
  void (*write_planes)(const PlaneTile<T>&, const PlaneTerms<T>&);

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
