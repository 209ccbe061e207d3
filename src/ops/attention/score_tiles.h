// What attention and its gradient share: the products of a block of queries with the keys that they
// see, a tile at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/overflow_watch.h"
#include "base/wide_range.h"
#include "kernels/all_finite.h"
#include "opbase/values.h"
#include "ops/attention/query_blocks.h"

namespace foothill {

// The tensors that scores are made of.
struct ScoreSources {
  ScoreSources(const Attention& given, aclDataType type)
      : blocks(given, type),
        queries(blocks.query_rows_of(given.query)),
        keys(blocks.key_rows_of(given.key)),
        bias(blocks.rows_of(given.bias, type)),
        mask(blocks.rows_of(given.mask, given.mask ? given.mask->dtype : ACL_UINT8)) {}

  QueryBlocks blocks;
  HeadRows queries;
  HeadRows keys;
  std::optional<Rows> bias;
  std::optional<Rows> mask;
};

enum ScoreArea {
  kScoreArea,
  kSightArea,
  kBiasArea,
  kMaskArea,
  kProductAreas,
  kQueryAreas = kProductAreas + HeadProducts::kAreas,
  kKeyAreas = kQueryAreas + HeadTile::kAreas,
  kFirstAreaAfterScores = kKeyAreas + HeadTile::kAreas
};

// Some queries of a block, with the first keys of a tile. The last of those is seen by one of them.
template <class T>
struct ScorePart : ScoreTile<T> {
  int64_t first_row;  // In the block.
  KeyRange whole;     // The tile's keys.

  KeyRange seen() const { return {whole.begin, whole.begin + this->keys}; }
  HeadProducts::Weights<T> as_weights(PaddedRows<T> values) const {
    return {values, this->rows, this->keys};
  }
};

// One thread's work on one block.
template <class T>
class BlockScores {
 public:
  BlockScores(const ScoreSources& sources, const TileScratch& scratch, const QueryBlock& block)
      : products(scratch, kProductAreas),
        queries(sources.queries, scratch, kQueryAreas),
        keys(sources.keys, scratch, kKeyAreas),
        sources_(sources),
        blocks_(sources.blocks),
        scratch_(scratch),
        block_(block) {
    products.start_block(block.rows);
    queries.take(blocks_.tile_of(block, 0, 0).row, block.rows);
    blocks_.find_bands(block, bands_);
  }

  bool reaches(KeyRange range) const {
    return block_.rows > 0 && bands_[0].begin < range.end &&
           bands_[block_.rows - 1].end > range.begin;
  }

  // Makes `tile`, which has the keys' positions, hold those of a part's tile.
  void take_like_keys(HeadTile& tile, KeyRange range) const {
    tile.take(block_.head * blocks_.key_count() + range.begin, range.end - range.begin);
  }

  // Visits the parts that are not wholly hidden, a tile after another. They have about `part_rows`
  // queries, so that little is computed above a diagonal. Tiles start at multiples of
  // keys_at_once(), as `range` must.
  void for_each_part(KeyRange range, int64_t part_rows,
                     FunctionRef<void(const ScorePart<T>&)> visit) {
    if (!reaches(range)) return;
    const int64_t at_once = blocks_.keys_at_once();
    const int64_t parts = ceil_div(block_.rows, round_up(part_rows, blocks_.query_step()));
    const int64_t step = round_up(ceil_div(block_.rows, parts), blocks_.query_step());
    const int64_t end = std::min(range.end, bands_[block_.rows - 1].end);
    for (int64_t first = std::max(range.begin, bands_[0].begin / at_once * at_once); first < end;
         first += at_once) {
      for (int64_t row = 0; row < block_.rows; row += step) {
        ScorePart<T> part{{{scratch_.area<T>(kScoreArea), blocks_.score_pitch()},
                           sights_,
                           std::min(step, block_.rows - row),
                           0},
                          row,
                          {first, std::min(first + at_once, end)}};
        find_sights(part);
        if (part.keys == 0) continue;
        multiply(part);
        visit(part);
      }
    }
  }

  void drop(const ScorePart<T>& part, PaddedRows<T> values) const {
    for (int64_t row = 0; !blocks_.given().dropout.is_off() && row < part.rows; ++row) {
      blocks_.dropped(scratch_.task(), block_, part.first_row + row, part.seen())
          .apply(values[row]);
    }
  }

  HeadProducts products;
  HeadTile queries;
  HeadTile keys;
  const RunningSoftmaxKernels<T> kernels = running_softmax_kernels<T>();

 private:
  // Also finds how many keys the part has.
  void find_sights(ScorePart<T>& part) {
    const Attention& given = blocks_.given();
    const KeyRange* bands = bands_ + part.first_row;
    const int64_t first = part.whole.begin;
    const int64_t count = std::min(part.whole.end, bands[part.rows - 1].end) - first;
    if (count <= 0 || bands[0].begin >= part.whole.end) return;
    const Tile tile =
        blocks_.tile_of({block_.head, block_.first + part.first_row, part.rows}, first, count);
    const auto read = [&](const std::optional<Rows>& rows, int area) {
      return rows ? rows->read_spaced(scratch_, tile, area) : SpacedRows{nullptr, 0};
    };
    const SpacedRows bias = read(sources_.bias, kBiasArea);
    const SpacedRows mask = read(sources_.mask, kMaskArea);
    const auto scale = static_cast<T>(given.scale);
    for (int64_t row = 0; row < part.rows; ++row) {
      Sight<T>& sight = sights_[row];
      sight = {std::clamp<int64_t>(bands[row].end - first, 0, count), scale, nullptr};
      const int64_t begin = std::max<int64_t>(bands[row].begin - first, 0);
      if (begin > 0 || bias.data != nullptr || mask.data != nullptr) {
        kernels.limit(sight,
                      {begin, reinterpret_cast<const uint8_t*>(mask.data) + row * mask.pitch,
                       reinterpret_cast<const T*>(bias.data) + row * bias.pitch,
                       given.scales_bias ? scale : 1},
                      scratch_.area<T>(kSightArea) + row * blocks_.score_pitch());
      }
      part.keys = std::max(part.keys, sight.end);
    }
  }

  void multiply(const ScorePart<T>& part) {
    take_like_keys(keys, part.whole);
    const OverflowWatch watch;
    products.dots(queries, part.first_row, part.rows, keys, part.keys, part.products);
    if (!watch.has_overflowed()) return;
    for (int64_t row = 0; row < part.rows; ++row) {
      if (all_finite(part.products[row], sights_[row].end)) continue;
      scale_in_wide_range(part.first_row + row, sights_[row].end, part.products[row]);
      sights_[row].scale = 1;
    }
  }

  // Scales one query's products. Those that are not finite are computed again, since they may fit
  // once they are scaled.
  void scale_in_wide_range(int64_t query, int64_t count, T* scores) const {
    for (int64_t key = 0; key < count; ++key) {
      WideRange<T> score = scores[key];
      if (!std::isfinite(score)) {
        score = 0;
        for (int64_t i = 0; i < keys.size(); ++i) {
          score += WideRange<T>{queries.at(query, i)} * keys.at(key, i);
        }
      }
      scores[key] = static_cast<T>(score * blocks_.given().scale);
    }
  }

  const ScoreSources& sources_;
  const QueryBlocks& blocks_;
  const TileScratch& scratch_;
  QueryBlock block_;
  KeyRange bands_[kMostQueries];
  Sight<T> sights_[kMostScoreRows];
};

}  // namespace foothill
