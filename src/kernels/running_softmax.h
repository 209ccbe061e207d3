// A softmax whose rows come a tile of keys at a time, as in attention.
#pragma once

#include <cstdint>
#include <limits>

namespace foothill {

// The score or the bias of a key that is hidden.
template <class T>
constexpr T kMasked = -std::numeric_limits<T>::infinity();

// Rows of scores, biases and sums have room up to a multiple of this.
constexpr int64_t kScoreStep = 32;
constexpr int64_t kMostScoreRows = 96;

template <class T>
struct PaddedRows {
  T* data;
  int64_t pitch;

  T* operator[](int64_t row) const { return data + row * pitch; }
  PaddedRows from(int64_t row) const { return {(*this)[row], pitch}; }
};

// How one query sees a tile. A key's score is its product with the query, times `scale`, plus its
// bias.
template <class T>
struct Sight {
  int64_t end;  // The keys from here on are hidden.
  T scale;
  const T* bias;  // It may be null.

  bool sees(int64_t key) const { return key < end && (bias == nullptr || bias[key] != kMasked<T>); }
};

// The products of some queries and `keys` keys. The kernels turn them into weights, which are 0 for
// hidden keys and in the padding.
template <class T>
struct ScoreTile {
  PaddedRows<T> products;
  const Sight<T>* sights;
  int64_t rows;
  int64_t keys;
};

// Each has an entry for each query.
template <class T>
struct RunningSoftmaxes {
  T* maxima;
  T* sums;  // Of the exponentials, relative to the maximum.

  RunningSoftmaxes from(int64_t row) const { return {maxima + row, sums + row}; }
};

// What else hides keys from a query, or changes their scores.
template <class T>
struct SightLimits {
  int64_t begin;        // The keys before this are hidden.
  const uint8_t* mask;  // This and the bias may be null.
  const T* bias;
  T bias_factor;
};

template <class T>
struct RunningSoftmaxKernels {
  // Lowers the end past hidden keys, and writes a bias to `room` if the rest needs one.
  void (*limit)(Sight<T>&, const SightLimits<T>&, T* room);
  // The weights are exp(score - the maximum so far). Brings each query's `size` totals to its new
  // maximum.
  void (*take_tile)(const ScoreTile<T>&, RunningSoftmaxes<T>, PaddedRows<T> totals, int64_t size);
  // Divides the totals by the sums, into rows with no gaps. A sum of 0 gives zeros. Returns false
  // if a query with a finite sum gets a result that is not finite.
  bool (*divide)(PaddedRows<T> totals, const T* sums, int64_t rows, int64_t size, T* out);
  // The weights are the shares of softmaxes that have taken all their keys. Turns the gradient of
  // each into that of its product: weight * (gradient - the query's mean) * scale.
  void (*take_gradients)(const ScoreTile<T>&, RunningSoftmaxes<T>, const T* means, T scale,
                         PaddedRows<T> gradients);
  // The dot product of each pair of rows, summed in double. They have no gaps.
  void (*row_dots)(const T* left, const T* right, int64_t rows, int64_t size, T* out);
};

// The loops for double are built for one SIMD target only.
template <class T>
RunningSoftmaxKernels<T> running_softmax_kernels();
template <>
RunningSoftmaxKernels<float> running_softmax_kernels();
template <>
RunningSoftmaxKernels<double> running_softmax_kernels();

// Writes each weight, and the padding, as the sum of two bfloat16 numbers, which is within 2^-17 of
// it. The two have the pitch of the weights. Returns the largest magnitude, or NaN.
float split_weights(PaddedRows<float> weights, int64_t rows, int64_t keys, uint16_t* high,
                    uint16_t* low);

}  // namespace foothill
