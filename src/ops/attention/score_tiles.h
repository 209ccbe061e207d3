// What attention and its gradient share: which keys a block of queries sees, and their scores.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "base/arithmetic.h"
#include "base/overflow_watch.h"
#include "base/wide_range.h"
#include "kernels/all_finite.h"
#include "kernels/running_softmax.h"
#include "loops/matrix/factor.h"
#include "opbase/values.h"
#include "ops/attention/attention.h"

namespace foothill {

enum ScoreArea {
  kQueryArea = kFirstOwnArea,
  kScoreArea,
  kBiasArea,
  kMaskArea,
  kFirstAreaAfterScores
};

constexpr int64_t kMostQueries = 192;
constexpr int64_t kKeysAtOnce = 128;
using DroppedKeys = DroppedWeights<kKeysAtOnce>;

// Under a causal mask the cost of a job rises or falls with its place, so the ends take turns.
inline int64_t from_both_ends(int64_t turn, int64_t count) {
  return turn % 2 == 0 ? turn / 2 : count - 1 - turn / 2;
}

// Query heads that share a key head get neighbouring rows, so that a block reads those keys once.
struct QueryBlock {
  int64_t head;  // Of the keys, counted through the batch.
  int64_t first;
  int64_t rows;
};

struct KeyRange {
  int64_t begin;
  int64_t end;
};

// Some keys, the last of which a query of the block sees.
template <class T>
struct KeyTile {
  int64_t first;
  int64_t count;
  // With -inf for a hidden key. Both are null if there is no bias and nothing is hidden.
  DenseRows<const T> bias;
  const int32_t* live;  // For each key, whether some query sees it.

  const T* bias_of(int64_t row) const {
    return live != nullptr ? bias.data + row * bias.pitch : nullptr;
  }

  bool has_gaps() const { return live != nullptr && std::count(live, live + count, 0) > 0; }

  KeyTile from_first_live() const {
    if (live == nullptr) return *this;
    const int64_t skipped = std::find(live, live + count, 1) - live;
    return {first + skipped, count - skipped, {bias.data + skipped, bias.pitch}, live + skipped};
  }
};

template <class T>
class ScoreTiles {
 public:
  explicit ScoreTiles(const Attention& given)
      : given_(given),
        key_heads_(given.key.dims[kHead]),
        group_(given.query.dims[kHead] / key_heads_),
        rows_of_head_(given.query.dims[kPosition] * group_),
        head_size_(given.query.dims[kLast]),
        block_rows_(
            std::min(kMostQueries,
                     kAreaBytes / bytes_of(kDTypeOf<T>) /
                         round_up(std::max(head_size_, given.value.dims[kLast]), kWidestPanel))),
        queries_(rows_of(given.query)),
        keys_(given.key, Axes::of(given.key, 3), kLast, kPosition, kDTypeOf<T>),
        bias_(rows_of(given.bias)),
        mask_(rows_of(given.mask, given.mask ? given.mask->dtype : ACL_UINT8)) {}

  int64_t key_heads() const { return key_heads_; }
  int64_t heads() const { return given_.query.dims[kBatch] * key_heads_; }
  int64_t key_count() const { return given_.key.dims[kPosition]; }
  KeyRange all_keys() const { return {0, key_count()}; }
  int64_t blocks() const { return ceil_div(rows_of_head_, block_rows_); }

  QueryBlock block(int64_t head, int64_t place) const {
    const int64_t first = place * block_rows_;
    return {head, first, std::min(block_rows_, rows_of_head_ - first)};
  }

  // Without the queries that lie beyond their sequence's length.
  QueryBlock counted_part(QueryBlock block) const {
    const int64_t length = entry_for(block, given_.query_lengths, given_.query.dims[kPosition]);
    block.rows = std::clamp<int64_t>(length * group_ - block.first, 0, block.rows);
    return block;
  }

  // For the scores and one more product, with the values.
  double nanoseconds() const {
    constexpr double kPerProduct = std::is_same_v<T, float> ? 0.03 : 0.3;
    constexpr double kPerKeyElement = 0.15;
    return static_cast<double>(heads()) * (static_cast<double>(key_count()) + 1) *
           static_cast<double>(head_size_ + given_.value.dims[kLast]) *
           (kPerKeyElement + static_cast<double>(rows_of_head_) * kPerProduct);
  }

  // For a tensor that has a row for each query.
  Rows rows_of(const Operand& operand, aclDataType as = kDTypeOf<T>) const {
    const int64_t stride = stride_of(operand, kHead);
    return {operand,
            Axes()
                .add(operand, kBatch)
                .add(key_heads_, key_heads_ > 1 ? group_ * stride : 0)
                .add(operand, kPosition)
                .add(group_, stride),
            Axes().add(operand, kLast), as};
  }

  std::optional<Rows> rows_of(const std::optional<Operand>& operand,
                              aclDataType as = kDTypeOf<T>) const {
    return operand ? std::optional(rows_of(*operand, as)) : std::nullopt;
  }

  Tile tile_of(const QueryBlock& block, int64_t column, int64_t columns) const {
    return {block.head * rows_of_head_ + block.first, block.rows, column, columns};
  }

  const T* read_queries(const TileScratch& scratch, const QueryBlock& block) const {
    return queries_.read<T>(scratch, tile_of(block, 0, head_size_), kQueryArea);
  }

  // The keys that the lengths and the band let some query of the block see.
  KeyRange reach_of(const QueryBlock& block) const {
    if (block.rows == 0) return {0, 0};
    return {band_of(block, 0).begin, std::min(band_of(block, block.rows - 1).end,
                                              entry_for(block, given_.key_lengths, key_count()))};
  }

  // Visits the tiles of `keys` that are not wholly hidden. Each starts at a multiple of
  // kKeysAtOnce, as `keys` must.
  void for_each_tile(const TileScratch& scratch, const QueryBlock& block, KeyRange keys,
                     FunctionRef<void(const KeyTile<T>&)> visit) const {
    const KeyRange reach = reach_of(block);
    const int64_t end = std::min(keys.end, reach.end);
    for (int64_t first = std::max(keys.begin, reach.begin / kKeysAtOnce * kKeysAtOnce); first < end;
         first += kKeysAtOnce) {
      const int64_t count = std::min(kKeysAtOnce, end - first);
      KeyTile<T> tile{first, count, {read_bias(scratch, block, first, count), count}, nullptr};
      int32_t live[kKeysAtOnce];
      if (tile.bias.data != nullptr) {
        running_softmax_kernels<T>().find_live(tile.bias.data, block.rows, count, live);
        tile.live = live;
        while (tile.count > 0 && live[tile.count - 1] == 0) --tile.count;
      }
      if (tile.count > 0) visit(tile);
    }
  }

  // Calls visit(row, its scores, the scale that they still need), which may change the scores.
  template <class Visit>
  DenseRows<const T> score(const TileScratch& scratch, const QueryBlock& block, const T* queries,
                           const KeyTile<T>& keys, const Visit& visit) const {
    const DenseRows<T> scores{scratch.area<T>(kScoreArea), kKeysAtOnce};
    const auto multiply = multiplier<T>(block.rows <= kFewRows && keys_.has_dots());
    const Tile tile{0, head_size_, keys.first, keys.count};
    const OverflowWatch watch;
    multiply(scratch, {queries, head_size_}, block.rows, keys_, block.head, tile, scores, false);
    const bool has_overflowed = watch.has_overflowed();
    for (int64_t row = 0; row < block.rows; ++row) {
      T* own = scores.data + row * scores.pitch;
      const bool is_lost = has_overflowed && !all_finite(own, keys.count);
      if (is_lost) scale_in_wide_range(scratch, queries + row * head_size_, block.head, tile, own);
      visit(row, own, is_lost ? 1 : static_cast<T>(given_.scale));
    }
    return {scores.data, scores.pitch};
  }

  DroppedKeys dropped(const Task& task, const QueryBlock& block, int64_t row,
                      const KeyTile<T>& keys) const {
    if (given_.dropout.is_off()) return {task, given_.dropout, 0, 0};
    const int64_t head = block.head * group_ + (block.first + row) % group_;
    const int64_t query = head * given_.query.dims[kPosition] + (block.first + row) / group_;
    return {task, given_.dropout, query * key_count() + keys.first, keys.count};
  }

 private:
  int64_t entry_for(const QueryBlock& block, const std::vector<int64_t>& entries,
                    int64_t otherwise) const {
    return entries.empty() ? otherwise : entries[block.head / key_heads_ % entries.size()];
  }

  KeyRange band_of(const QueryBlock& block, int64_t row) const {
    const int64_t position = (block.first + row) / group_;
    return {std::max<int64_t>(position + given_.band.first, 0),
            std::max(position + given_.band.last + 1, entry_for(block, given_.prefixes, 0))};
  }

  // The bias, with -inf where the mask or the band says. Null if all of it would be 0.
  const T* read_bias(const TileScratch& scratch, const QueryBlock& block, int64_t first,
                     int64_t count) const {
    const Tile tile = tile_of(block, first, count);
    const T* bias = bias_ ? bias_->read<T>(scratch, tile, kBiasArea) : nullptr;
    const uint8_t* mask = mask_ ? mask_->read<uint8_t>(scratch, tile, kMaskArea) : nullptr;
    if (mask != nullptr && is_all_zero(mask, tile.size())) mask = nullptr;
    const bool is_in_band =
        band_of(block, block.rows - 1).begin <= first && band_of(block, 0).end >= first + count;
    if (mask == nullptr && is_in_band && (bias == nullptr || !given_.scales_bias)) return bias;

    auto* all = scratch.area<T>(kBiasArea);
    if (bias == nullptr) std::fill_n(all, tile.size(), 0);
    const auto factor = static_cast<T>(given_.scales_bias ? given_.scale : 1);
    for (int64_t i = 0; bias != nullptr && i < tile.size(); ++i) {
      const T scaled = bias[i] * factor;
      all[i] = bias[i] == kMasked<T> ? kMasked<T> : scaled;
    }
    for (int64_t i = 0, size = tile.size(); mask != nullptr && i < size; ++i) {
      const T seen = all[i];
      all[i] = mask[i] != 0 ? kMasked<T> : seen;
    }
    for (int64_t row = 0; !is_in_band && row < block.rows; ++row) {
      const KeyRange band = band_of(block, row);
      T* own = all + row * count;
      std::fill_n(own, std::clamp<int64_t>(band.begin - first, 0, count), kMasked<T>);
      std::fill(own + std::clamp<int64_t>(band.end - first, 0, count), own + count, kMasked<T>);
    }
    return all;
  }

  static bool is_all_zero(const uint8_t* bytes, int64_t count) {
    uint8_t any = 0;
    for (int64_t i = 0; i < count; ++i) any |= bytes[i];
    return any == 0;
  }

  // Scales one query's scores. Those that are not finite are computed again, since they may fit
  // once they are scaled.
  void scale_in_wide_range(const TileScratch& scratch, const T* query, int64_t head,
                           const Tile& keys, T* scores) const {
    for (int64_t i = 0; i < keys.columns; ++i) {
      WideRange<T> score = scores[i];
      if (!std::isfinite(score)) {
        const auto* key =
            static_cast<const T*>(keys_.read(scratch, head, {0, head_size_, keys.column + i, 1}));
        score = 0;
        for (int64_t k = 0; k < head_size_; ++k) score += WideRange<T>{query[k]} * key[k];
      }
      scores[i] = static_cast<T>(score * given_.scale);
    }
  }

  Attention given_;
  int64_t key_heads_;
  int64_t group_;
  int64_t rows_of_head_;
  int64_t head_size_;
  int64_t block_rows_;
  Rows queries_;
  DenseFactor keys_;
  std::optional<Rows> bias_;
  std::optional<Rows> mask_;
};

}  // namespace foothill
