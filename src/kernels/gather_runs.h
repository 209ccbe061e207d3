// Lays the windows of a convolution out as rows of bfloat16, for the kernels of tile_product.h.
#pragma once

#include <cstdint>

#include "kernels/tile_product.h"

namespace foothill {

// A gather may read this many elements past a run, and writes as many zeros after each row.
constexpr int64_t kRunSlack = 32;

// Each row is `runs` runs of `length` elements, one after another. Everything counts elements.
struct GatheredRuns {
  const uint16_t* source;
  const int32_t* offsets;  // One for each row and run.
  int64_t rows;
  int64_t runs;
  int64_t length;
  // Runs come in lines of this many, which are evenly spaced unless one has the offset `outside`.
  // That is above all others. A line whose runs follow each other is copied as one.
  int64_t line;
  int32_t outside;
  uint16_t* to;
  int64_t pitch;
};

struct RunKernels {
  void (*gather)(const GatheredRuns&);
  // The count is a multiple of kRunSlack.
  MagnitudeRange (*range_of)(const uint16_t* values, int64_t count);
};

RunKernels run_kernels();

}  // namespace foothill
