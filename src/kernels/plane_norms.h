// The inner loops of the batch and group norms, and the moments of all norms.
//
// Moments are summed in double. Gradients are summed in T for a few dozen terms at a time, and
// those sums are added in double. The order of a sum depends only on the counts that are given.
#pragma once

#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"

namespace foothill {

// Rows of adjacent and aligned elements that start `pitch` elements apart.
template <class Void>
struct PlaneRows {
  Void* data = nullptr;
  int64_t pitch = 0;
  ptrdiff_t lead = 0;  // What lies this many bytes on from an element is prefetched with it.

  template <class Element>
  Element* row(int64_t index) const {
    return static_cast<Element*>(data) + index * pitch;
  }
};

// The lead from one place to another, or none if that is null.
inline ptrdiff_t bytes_between(const void* from, const void* to) {
  if (to == nullptr) return 0;
  return static_cast<ptrdiff_t>(reinterpret_cast<uintptr_t>(to) -
                                reinterpret_cast<uintptr_t>(from));
}

// The most planes that a tile to be written may have, if each has one element in a row.
constexpr int64_t kMostPlanesAcross = 1 << 10;

// Each row holds `length` adjacent elements of each of some planes. A plane's elements share their
// terms and their sums.
struct PlaneTile {
  PlaneRows<const void> x = {};
  PlaneRows<const void> dy = {};
  PlaneRows<void> out = {};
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

template <class T>
struct PlaneKernels {
  // With d = x - centre, adds d to `plain` and d * d to `products`. Null centres count as 0, and
  // then `plain` is left alone. BF16 tiles take no centres, and d is x: their sums are exact
  // wherever the elements are close enough together to need one.
  void (*add_moments)(const PlaneTile&, const T* centres, PlaneSums);
  // Adds dy to `plain`, and dy * (x - centre) * slope to `products`.
  void (*add_gradients)(const PlaneTile&, const PlaneTerms<T>&, PlaneSums);
  // out = (x - centre) * slope + shift, plus dy * gain if the tile has a dy. `out` is no input.
  void (*write)(const PlaneTile&, const PlaneTerms<T>&);
};

// The tiles have elements of `dtype`, which is T or for float may be BF16. The loops for double are
// built for one SIMD target only.
template <class T>
PlaneKernels<T> plane_kernels(aclDataType dtype);
template <>
PlaneKernels<float> plane_kernels(aclDataType dtype);
template <>
PlaneKernels<double> plane_kernels(aclDataType dtype);

}  // namespace foothill
