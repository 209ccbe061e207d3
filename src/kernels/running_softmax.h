// A softmax whose row comes a part at a time, as in attention.
#pragma once

#include <cstdint>
#include <limits>

namespace foothill {

struct RunningSoftmax {
  float maximum = -std::numeric_limits<float>::infinity();
  float sum = 0;  // Of the exponentials, relative to the maximum.
};

struct RunningSoftmaxKernels {
  // Turns each score into exp(score * scale + bias - maximum), or 0 where the bias is -inf. Returns
  // the factor for what was made of earlier parts. `bias` may be null, and `scores` has room up to
  // a multiple of 16.
  float (*take_part)(float* scores, const float* bias, int64_t count, float scale,
                     RunningSoftmax& row);
  // Sets live[column] to whether some row's bias is not -inf.
  void (*find_live)(const float* bias, int64_t rows, int64_t columns, int32_t* live);
};

RunningSoftmaxKernels running_softmax_kernels();

}  // namespace foothill
