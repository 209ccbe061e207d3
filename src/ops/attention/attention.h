// Attention in tiles. A block of queries is multiplied by a few keys at a time, so only one tile of
// scores is ever held.
#pragma once

#include <optional>
#include <vector>

#include "runtime/plan.h"

namespace foothill {

constexpr int64_t kLargestHead = 4096;

// Every tensor has the axes batch, head, position and one more, with its shapes checked.
struct Attention {
  Operand query;
  Operand key;  // It and the value have a head for each group of the query's.
  Operand value;
  Operand out;
  double scale;
  std::optional<Operand> bias = {};  // These two have a column for each key.
  std::optional<Operand> mask = {};
  std::optional<Operand> log_sum = {};
  // For each of the batch, one for all, or none if all positions count.
  std::vector<int64_t> query_lengths = {};
  std::vector<int64_t> key_lengths = {};
  // With a mask, a query also sees no keys that are further than this from its own position.
  int64_t most_before = 0;
  int64_t most_after = 0;
};

Work work_of(const Attention& attention);

}  // namespace foothill
