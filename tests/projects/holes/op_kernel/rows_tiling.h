#pragma once

#include <cstdint>

constexpr int kRows = 4;
constexpr int kColumns = 8;

enum class Mode : int64_t {
  kAll,
  kReturnAtOnce,
  kSkipRow,
  kScatter,
  kAddToRow,
  kThroughPointer,
  kUpperHalf,
  kLowerHalf,
  kAfterFree,
};

struct RowsData {
  Mode mode;
};
