// Attention and its gradient, in tiles. A block of queries is multiplied by a few keys at a time,
// so only one tile of scores is ever held.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "ops/attention/weight_dropout.h"
#include "runtime/plan.h"

namespace foothill {

constexpr int64_t kLargestHead = 4096;

// The axes of every tensor here.
enum AttentionAxis { kBatch, kHead, kPosition, kLast };

// Query i sees at most the keys from i + first to i + last.
struct Band {
  static constexpr int64_t kUnlimited = int64_t{1} << 61;

  static Band around(int64_t diagonal, int64_t before, int64_t after) {
    return {diagonal - std::clamp(before, -kUnlimited, kUnlimited),
            diagonal + std::clamp(after, -kUnlimited, kUnlimited)};
  }

  int64_t first = -kUnlimited;
  int64_t last = kUnlimited;
};

// The shapes of its tensors have been checked.
struct Attention {
  Operand query;
  Operand key;  // It and the value have a head for each group of the query's.
  Operand value;
  Operand out;
  double scale;
  std::optional<Operand> bias = {};  // These two have a column for each key.
  std::optional<Operand> mask = {};
  bool scales_bias = false;
  // One more score for each query. It takes its share of the softmax, but has no value.
  std::optional<Operand> sink = {};
  // Of each query's softmax, in every column.
  std::optional<Operand> log_sum = {};
  std::optional<Operand> maxima = {};
  std::optional<Operand> sums = {};
  // These three have an entry for each of the batch, one for all, or none.
  std::vector<int64_t> query_lengths = {};
  std::vector<int64_t> key_lengths = {};
  std::vector<int64_t> prefixes = {};  // A query's band reaches at least to the end of its prefix.
  Band band = {};
  WeightDropout dropout = {};
};

Work work_of(const Attention& attention);

// The gradients of an attention that has given its result, maxima and sums, and has no lengths.
struct AttentionGradients {
  Operand out;  // This one is given.
  Operand query;
  Operand key;
  Operand value;
  std::optional<Operand> bias = {};  // With the shape from which the bias was broadcast.
  std::optional<Operand> sink = {};  // A term for each query.
};

Work work_of(const Attention& attention, const AttentionGradients& gradients);

}  // namespace foothill
