// The negative log-likelihood of a block of rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"

namespace foothill {

constexpr int64_t kNllBlockRows = 256;

// Strides are in bytes. There is at least one class.
struct NllInputs {
  const std::byte* scores;
  int64_t row_stride;
  int64_t class_stride;
  const std::byte* targets;
  int64_t target_stride;
  const std::byte* weights;  // Null for ones.
  int64_t weight_stride;
  int64_t rows;
  int64_t classes;
  int64_t ignore_index;

  int64_t clamp(int64_t target) const { return std::clamp<int64_t>(target, 0, classes - 1); }
};

struct NllSums {
  double loss = 0;
  double weight = 0;
  bool clamped = false;  // Whether a target was out of range.

  void add(const NllSums& other) {
    loss += other.loss;
    weight += other.weight;
    clamped = clamped || other.clamped;
  }
};

// Takes `count` rows, at most kNllBlockRows, and writes each one's loss to `losses`, which has
// room for a whole block. Products are summed exactly as doubles.
using NllKernel = NllSums (*)(const NllInputs& inputs, int64_t first_row, int64_t count,
                              float* losses);

// For FLOAT, FLOAT16 or BF16 scores and weights, and INT32 or INT64 targets.
NllKernel nll_kernel(aclDataType scores, aclDataType targets);

}  // namespace foothill
