// What the host and the kernel share.
#ifndef CAST_TILING_DATA_H_
#define CAST_TILING_DATA_H_

#include <cstdint>

namespace casting {

// The types that the kernel takes, by their numbers in ge::DataType.
constexpr int32_t kHalf = 1;
constexpr int32_t kFloat = 0;
constexpr int32_t kBf16 = 27;
constexpr int32_t kInt8 = 2;
constexpr int32_t kUint8 = 4;
constexpr int32_t kInt16 = 6;
constexpr int32_t kInt32 = 3;
constexpr int32_t kInt64 = 9;
constexpr int32_t kBool = 12;
constexpr int32_t kTypeCount = 9;
constexpr int32_t kTypes[kTypeCount] = {kHalf,  kFloat, kBf16,  kInt8, kUint8,
                                        kInt16, kInt32, kInt64, kBool};

// The kernel class of each pair, which is also its tiling key. A row is a source.
// clang-format off
constexpr int32_t kClasses[kTypeCount][kTypeCount] = {
    // half float bf16 int8 uint8 int16 int32 int64 bool
    {  0,   1,    2,   3,   3,    1,    1,    2,    1},  // half
    {  1,   0,    1,   4,   4,    1,    1,    1,    3},  // float
    {  2,   1,    0,   7,   7,    2,    1,    2,    6},  // bf16
    {  1,   5,    6,   0,   8,    5,    5,    6,    5},  // int8
    {  1,   5,    6,   8,   0,    5,    5,    6,    5},  // uint8
    {  1,   1,    2,   3,   3,    0,    2,    2,    5},  // int16
    {  2,   1,    2,   4,   4,    1,    0,    1,    3},  // int32
    {  2,   1,    2,   7,   7,    2,    1,    0,    6},  // int64
    {  1,   5,    6,   8,   8,    5,    5,    6,    0},  // bool
};
// clang-format on

// 0 if the kernel lacks the pair.
constexpr int32_t ClassOf(int32_t from, int32_t to) {
  for (int32_t row = 0; row < kTypeCount; ++row) {
    for (int32_t column = 0; column < kTypeCount; ++column) {
      if (kTypes[row] == from && kTypes[column] == to) return kClasses[row][column];
    }
  }
  return 0;
}

// By class: how many scratch buffers it has with elements of 2 bytes, and of 4.
constexpr int32_t kNarrowBuffers[] = {0, 0, 0, 2, 3, 1, 1, 3, 0};
constexpr int32_t kWideBuffers[] = {0, 0, 1, 0, 0, 0, 1, 1, 0};

// With two buffers in each queue, one tile is copied while another is converted.
constexpr int32_t kBuffers = 2;

}  // namespace casting

// Lengths count elements, and all but the total are whole blocks of both types.
struct CastTilingData {
  int64_t totalLength;
  int64_t bigCores;  // These come first, and take one block more than the small ones.
  int64_t bigCoreLength;
  int64_t smallCoreLength;
  int64_t tileLength;
};

#endif
