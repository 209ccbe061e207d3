// A softmax whose row comes a part at a time, as in attention.
#pragma once

#include <cstdint>
#include <limits>

namespace foothill {

// The score or the bias of a key that is hidden.
template <class T>
constexpr T kMasked = -std::numeric_limits<T>::infinity();

template <class T>
struct RunningSoftmax {
  T maximum = kMasked<T>;
  T sum = 0;  // Of the exponentials, relative to the maximum.
};

template <class T>
struct RunningSoftmaxKernels {
  // Turns each score into exp(score * scale + bias - maximum), or 0 where the bias is -inf. Returns
  // the factor that rescales earlier parts to the new maximum. `bias` may be null, and `scores` has
  // room up to a multiple of 16.
  T (*take_part)(T* scores, const T* bias, int64_t count, T scale, RunningSoftmax<T>& row);
  // Turns each score into its share of a softmax that has taken its whole row, with the same
  // arguments as take_part.
  void (*weigh)(T* scores, const T* bias, int64_t count, T scale, RunningSoftmax<T> row);
  // Turns the gradient of each weight into that of its score: weight * (gradient - mean) * scale.
  // Both have room up to a multiple of 16.
  void (*to_score_gradients)(T* gradients, const T* weights, int64_t count, T mean, T scale);
  // Sets live[column] to whether some row's bias is not -inf.
  void (*find_live)(const T* bias, int64_t rows, int64_t columns, int32_t* live);
};

template <class T>
RunningSoftmaxKernels<T> running_softmax_kernels();
template <>
RunningSoftmaxKernels<float> running_softmax_kernels();
template <>
RunningSoftmaxKernels<double> running_softmax_kernels();

}  // namespace foothill
