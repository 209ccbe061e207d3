// Writing samples whose classes are all zero but one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/nll_loss.h"

namespace foothill {

constexpr int64_t kOneHotSamples = 1024;

struct OneHot {
  std::byte* out;  // Class 0 of the first sample. The strides are in bytes.
  int64_t sample_stride;
  int64_t class_stride;
  int64_t classes;
  bool already_zero;
  const int64_t* hot;       // Each sample's class, or -1 for none.
  const std::byte* values;  // What each gets there.
  int64_t count;            // At most kOneHotSamples.
};

struct OneHotKernels {
  // Writes the class of each of `count` rows to `hot`. Returns whether a target was clamped.
  bool (*classes_of)(const NllInputs& inputs, int64_t first_row, int64_t count, int64_t* hot);
  void (*write)(const OneHot& samples);
};

// For elements of 16, 32 or 64 bits, and INT32, INT64 or UINT8 targets.
OneHotKernels one_hot_kernels(int bits, aclDataType targets);

}  // namespace foothill
