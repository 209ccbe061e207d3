// Kernels that work along one axis, such as softmax. Each sums up a line, and then maps it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/row.h"

namespace foothill {

// The most lanes that any target has.
constexpr int64_t kLineGroup = 16;

// Several lines of float32, at any alignment.
struct LineTile {
  std::array<const std::byte*, kMaxRowInputs> in{};
  std::byte* out = nullptr;  // It may be exactly an input.
  int64_t lines = 0;
  int64_t length = 0;
  // False: a line's elements are adjacent, at least kLineGroup of them, and pitches lead from one
  // line to the next. True: lines are adjacent, with room for whole groups of them, and
  // `out_pitch` leads from one element to the next in every operand.
  bool side_by_side = false;
  std::array<ptrdiff_t, kMaxRowInputs> in_pitch{};
  ptrdiff_t out_pitch = 0;
};

// An entry for each line, with room for whole groups. The true sum is `sum` times exp(`maximum`).
struct LineSums {
  float* maximum;
  float* sum;
};

struct LineKernels {
  // Both steps at once.
  void (*whole)(const LineTile& tile);
  // For a tile that holds only a part of each line.
  void (*sum_up)(const LineTile& tile, LineSums sums);
  void (*map)(const LineTile& tile, LineSums sums_of_whole_lines);
};

}  // namespace foothill
