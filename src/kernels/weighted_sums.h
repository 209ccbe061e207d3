// The one primitive of separable resampling: a line of floats as a weighted sum of other lines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "acl/acl_base.h"

namespace foothill {

// Which lines make up one result: `count` of them from `first` on, with these weights.
template <class Real>
struct TapsOf {
  int64_t first;
  int64_t count;
  const Real* weights;
};

using Taps = TapsOf<float>;

struct Lines {
  const std::byte* data;
  int64_t first;             // The number of the line at `data`.
  int64_t pitch;             // Bytes from one line to the next.
  int64_t width;             // Adjacent elements in each.
  bool fetch_ahead = false;  // Whether later lines are likely to be out of the cache.
};

// Writes one line of `source.width` floats for each entry of `taps`, `out_pitch` floats apart.
// An element's value depends on its own taps alone, and not on the width or its place in the line.
using WeightedSums = void (*)(const Lines& source, std::span<const Taps> taps, float* out,
                              int64_t out_pitch);

// For a source of FLOAT, FLOAT16 or BF16.
WeightedSums weighted_sums_kernel(aclDataType dtype);

}  // namespace foothill
