// The negative log-likelihood of a block of rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "acl/acl_base.h"
#include "base/wide_range.h"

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

  bool is_out_of_range(int64_t target) const {
    return static_cast<uint64_t>(target) >= static_cast<uint64_t>(classes) &&
           target != ignore_index;
  }
  int64_t clamp(int64_t target) const { return std::clamp<int64_t>(target, 0, classes - 1); }
};

// T, here and below, is double for DOUBLE scores and float for the others.
template <class T>
struct NllSums {
  WideRange<T> loss = 0;
  WideRange<T> weight = 0;
  bool clamped = false;  // Whether a target was out of range.

  void add(const NllSums& other) {
    loss += other.loss;
    weight += other.weight;
    clamped = clamped || other.clamped;
  }
};

// The score and the weight of each row of a block, in their own type.
struct NllPicks {
  std::byte scores[kNllBlockRows * sizeof(double)];
  std::byte weights[kNllBlockRows * sizeof(double)];
};

template <class T>
struct NllKernels {
  // Fills `count` entries of `picks`, from entry `place` on. Returns whether a target was clamped.
  bool (*pick)(const NllInputs& inputs, int64_t first_row, int64_t count, NllPicks& picks,
               int64_t place);
  // Writes the loss of each of `count` entries to `losses`, which has room for a whole block.
  NllSums<T> (*multiply)(NllPicks& picks, int64_t count, T* losses);
  // The same with no sums, and with each loss multiplied by `factor` before it is rounded.
  void (*multiply_and_scale)(NllPicks& picks, int64_t count, WideRange<T> factor, T* losses);
};

bool has_target_out_of_range(aclDataType targets, const NllInputs& inputs, int64_t first_row,
                             int64_t count);

// The weights have the scores' type. Targets are INT32, INT64 or UINT8.
template <class T>
NllKernels<T> nll_kernels(aclDataType scores, aclDataType targets);
template <>
NllKernels<float> nll_kernels(aclDataType scores, aclDataType targets);
template <>
NllKernels<double> nll_kernels(aclDataType scores, aclDataType targets);

}  // namespace foothill
