// The inner loops of pooling. A vector holds one element from each of several planes, so any window
// and any stride fill it.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "acl/acl_base.h"

namespace foothill {

// The loops take this many planes at a time. So they may read and write almost that many elements
// past the end of each array.
constexpr int64_t kPooledLanes = 16;

// The places from `first` to just before `end`, along one axis.
struct WindowPlaces {
  int64_t first;
  int64_t end;
};

// Each array has a row for each position, with an element for each plane.
struct PooledLanes {
  int64_t planes;
  const void* source;
  aclDataType source_dtype;  // FLOAT or BF16.
  int64_t first_place;       // Of the source's first row, counted through the whole plane.
  int64_t height;            // Of a whole plane of the source, as the width is.
  int64_t width;
  // Along the depth, the height and the width. Each combination has a row of results.
  std::array<std::span<const WindowPlaces>, 3> windows;
  std::array<int64_t, 3> steps;  // Between the places of a window.
  float* results;
};

struct PoolingKernels {
  // Each row is divided by its divisor, unless they are null.
  void (*sum)(const PooledLanes&, const float* divisors);
  // A place is that of the first of equal elements, or of the last NaN, or -1 in an empty window.
  void (*greatest)(const PooledLanes&, int32_t* places);
  void (*divide_rows)(const float* from, int64_t rows, int64_t planes, const float* divisors,
                      float* to);
};

PoolingKernels pooling_kernels();

}  // namespace foothill
