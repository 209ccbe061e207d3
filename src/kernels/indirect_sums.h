// The inner loops of convolutions: sums of products whose factors are found through tables. The
// tables stand for any stride, dilation and padding, so no window is ever copied.
#pragma once

#include <cstdint>
#include <span>

namespace foothill {

// Both count elements.
struct OffsetPair {
  int32_t source;
  int32_t other;  // A row's place in the sums, or a term's in the panel.
};

// For each row and each column c, adds to sums[row.other + c] the sum over the terms of
// source[row.source + term.source] * panel[term.other + c]. The order of that sum depends only on
// the two tables.
struct IndirectSums {
  const float* source;
  const float* panel;
  float* sums;
  std::span<const OffsetPair> rows;
  std::span<const OffsetPair> terms;
  int64_t columns;  // Whole vectors.
  // If it is given, start[c] stands for what the sums held.
  const float* start = nullptr;
};

struct IndirectKernels {
  static constexpr int kTileRows = 6;

  int64_t lanes;
  int64_t strip_width;  // The columns that are done in one pass over the terms.
  void (*dense)(const IndirectSums&);
  // Each column has a source element of its own: c is added to that offset too.
  void (*depthwise)(const IndirectSums&);
};

IndirectKernels indirect_kernels();

}  // namespace foothill
