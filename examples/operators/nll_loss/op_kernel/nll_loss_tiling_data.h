// What the tiling function and the kernel share.
#ifndef NLL_LOSS_TILING_DATA_H_
#define NLL_LOSS_TILING_DATA_H_

#include <cstdint>

// Tiling keys. TILING_KEY_IS needs a number that the preprocessor can see.
#define NLL_LOSS_SCALAR 0
#define NLL_LOSS_VECTOR 1

// Compare takes multiples of 256 bytes, which is this many targets.
constexpr int64_t kCompareLanes = 64;

constexpr int32_t kNone = 0;
constexpr int32_t kMean = 1;
constexpr int32_t kSum = 2;

struct NllLossTilingData {
  int64_t rows;
  int64_t classes;
  int64_t coreRows;  // The last core may have fewer.
  int64_t tileRows;  // A multiple of kCompareLanes, and so at least the number of cores.
  int64_t ignoreIndex;
  int32_t reduction;
  bool hasWeight;
};

#endif
