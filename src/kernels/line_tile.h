// What the kernels of softmax and its partners work on. Each sums up a line, and then maps it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"

namespace foothill {

// The most lanes that any target has.
constexpr int64_t kLineGroup = 16;

constexpr int kMaxLineInputs = 2;

// Rows of adjacent elements of one type, at any alignment. Pitches are in bytes.
struct LineTile {
  std::array<const std::byte*, kMaxLineInputs> in{};
  std::byte* out = nullptr;  // It may be exactly an input.
  std::array<ptrdiff_t, kMaxLineInputs> in_pitch{};
  ptrdiff_t out_pitch = 0;
  int64_t rows = 0;
  int64_t columns = 0;             // At least kLineGroup.
  bool lines_are_columns = false;  // Otherwise each row is a line.
  // Room for a float for each element, in rows of whole groups, or null. A kernel may keep there
  // what it would otherwise compute in both steps.
  float* terms = nullptr;
  // How many bytes on from each input the next tile lies.
  std::array<ptrdiff_t, kMaxLineInputs> lead{};
};

// How a line's sum is kept within float32's range.
enum class LineGuard {
  kMaximum,  // The line's maximum is subtracted, so the true sum is `sum` times exp(`guard`).
  kScale,    // The first input is scaled by a power of two, so it is `sum` over `guard`.
};

// Entries for the lines of a tile, in whole groups.
struct LineSums {
  float* guard;
  float* sum;
  float* spare;
};

struct LineKernels {
  void (*sum_up)(const LineTile& tile, LineSums sums);
  // The sums are those of whole lines, of which the tile may hold a part. Only `spare` is written.
  void (*map)(const LineTile& tile, LineSums sums);
  LineGuard guard;
  bool keeps_terms;
};

// For FLOAT, FLOAT16 or BF16. The arithmetic is float32.
using LineKernelsFor = LineKernels (*)(aclDataType dtype);

}  // namespace foothill
