// What the tiling function and the kernel share.
#ifndef SOFTSHRINK_TILING_DATA_H_
#define SOFTSHRINK_TILING_DATA_H_

#include <cstdint>

// With two buffers in each queue, one tile is copied while another is computed.
constexpr int32_t kBuffers = 2;

// Compare takes multiples of 256 bytes, and a register holds 256. That is this many floats.
constexpr int64_t kCompareLanes = 64;

// Lengths count elements.
struct SoftshrinkTilingData {
  int64_t totalLength;
  int64_t coreLength;  // Of each core's part. The last core may have less.
  int64_t tileLength;  // Of what a core holds at once: a multiple of kCompareLanes.
  float lambd;
};

#endif
