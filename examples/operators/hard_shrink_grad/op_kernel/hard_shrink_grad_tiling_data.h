// What the tiling function and the kernel share.
#ifndef HARD_SHRINK_GRAD_TILING_DATA_H_
#define HARD_SHRINK_GRAD_TILING_DATA_H_

#include <cstdint>

// Compare takes multiples of 256 bytes, which is this many floats.
constexpr int64_t kCompareLanes = 64;

// Lengths count elements.
struct HardShrinkGradTilingData {
  int64_t totalLength;
  int64_t coreLength;  // Of each core's part. The last core may have less.
  int64_t tileLength;  // Of what a core holds at once: a multiple of kCompareLanes.
  float lambd;
};

#endif
