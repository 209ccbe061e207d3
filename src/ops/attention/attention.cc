#include "ops/attention/attention.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "loops/matrix/shared_type.h"
#include "ops/attention/score_tiles.h"

namespace foothill {
namespace {

// A key that no query sees may hold anything, and NaN times a weight of 0 would spread.
template <class T>
class LiveValues final : public Factor {
 public:
  // `live` has an entry for each key from `first` on.
  LiveValues(const Factor& values, const int32_t* live, int64_t first)
      : values_(values), live_(live), first_(first) {}

  const void* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const override {
    const auto* all = static_cast<const T*>(values_.read(scratch, batch, tile));
    auto* kept = scratch.area<T>(kCodeArea);
    for (int64_t row = 0, at = 0; row < tile.rows; ++row, at += tile.columns) {
      const bool is_live = live_[tile.row + row - first_] != 0;
      for (int64_t i = at; i < at + tile.columns; ++i) kept[i] = is_live ? all[i] : 0;
    }
    return kept;
  }

 private:
  const Factor& values_;
  const int32_t* live_;
  int64_t first_;
};

template <class T>
class TiledAttention {
 public:
  explicit TiledAttention(const Attention& given)
      : tiles_(given),
        value_size_(given.value.dims[kLast]),
        sum_pitch_(round_up(value_size_, kWidestPanel)),
        values_(given.value, Axes::of(given.value, 3), kPosition, kLast, kDTypeOf<T>),
        out_(tiles_.rows_of(given.out)),
        sink_(tiles_.rows_of(given.sink)),
        log_sum_(tiles_.rows_of(given.log_sum)),
        maxima_(tiles_.rows_of(given.maxima)),
        sums_(tiles_.rows_of(given.sums)) {}

  double nanoseconds() const { return tiles_.nanoseconds(); }

  void operator()(const Task& task) const {
    const int64_t blocks = tiles_.blocks();
    parallel_for(tiles_.heads() * blocks, nanoseconds(), [&](int64_t begin, int64_t end) {
      const TileScratch scratch = scratch_for_products(task, kAreas);
      for (int64_t i = begin; i < end; ++i) {
        attend(scratch, tiles_.block(i / blocks, from_both_ends(i % blocks, blocks)));
      }
    });
  }

 private:
  using Block = QueryBlock;
  enum Area { kSumArea = kFirstAreaAfterScores, kRetryArea, kAreas };

  // What a block's queries have gathered from the keys so far.
  struct Totals {
    DenseRows<T> sums;  // Of the values, weighted by the exponentials and by `headroom`.
    T headroom = 1;
    std::array<RunningSoftmax<T>, kMostQueries> softmaxes = {};
  };

  void attend(const TileScratch& scratch, const Block& block) const {
    Totals totals{{scratch.area<T>(kSumArea), sum_pitch_}};
    average_values(scratch, block, totals);
    if (may_have_overflowed(block, totals)) replace_overflows(scratch, block, totals.sums);
    close_gaps(totals.sums, block.rows, value_size_);
    out_.write(scratch, tiles_.tile_of(block, 0, value_size_), totals.sums.data);
    const auto write_statistic = [&](const std::optional<Rows>& rows, auto statistic) {
      if (!rows) return;
      const int64_t copies = rows->columns().count();
      auto* values = scratch.area<T>(kScoreArea);
      for (int64_t row = 0; row < block.rows; ++row) {
        std::fill_n(values + row * copies, copies, statistic(totals.softmaxes[row]));
      }
      rows->write(scratch, tiles_.tile_of(block, 0, copies), values);
    };
    write_statistic(log_sum_,
                    [](RunningSoftmax<T> row) { return row.maximum + std::log(row.sum); });
    write_statistic(maxima_, [](RunningSoftmax<T> row) { return row.maximum; });
    write_statistic(sums_, [](RunningSoftmax<T> row) { return row.sum; });
  }

  // Leaves each query's result, times the headroom, in `totals.sums`. A query that sees no key gets
  // zeros.
  void average_values(const TileScratch& scratch, const Block& whole, Totals& totals) const {
    const Block block = tiles_.counted_part(whole);
    std::fill_n(totals.sums.data, whole.rows * sum_pitch_, 0);
    if (sink_) {
      const auto* sinks = sink_->read<T>(scratch, tiles_.tile_of(block, 0, 1), kScoreArea);
      for (int64_t row = 0; row < block.rows; ++row) {
        if (sinks[row] != kMasked<T>) totals.softmaxes[row] = {sinks[row], 1};
      }
    }
    const T* queries = tiles_.read_queries(scratch, block);
    tiles_.for_each_tile(scratch, block, tiles_.all_keys(), [&](const KeyTile<T>& keys) {
      take_keys(scratch, block, queries, keys, totals);
    });
    for (int64_t row = 0; row < block.rows; ++row) {
      T* sum = totals.sums.data + row * sum_pitch_;
      const T share = 1 / totals.softmaxes[row].sum;
      for (int64_t i = 0; i < value_size_; ++i) sum[i] *= share;
      if (totals.softmaxes[row].sum == 0) std::fill_n(sum, value_size_, 0);
    }
  }

  // A result is a mean of values, so it fits. The sum that is divided to give it may not.
  bool may_have_overflowed(const Block& block, const Totals& totals) const {
    for (int64_t row = 0; row < block.rows; ++row) {
      if (std::isfinite(totals.softmaxes[row].sum) &&
          !all_finite(totals.sums.data + row * sum_pitch_, value_size_)) {
        return true;
      }
    }
    return false;
  }

  // Computes the block again, with weights that a power of 2 makes so small that they add up to at
  // most a half. Results that were finite are kept, since tiny values would lose bits this way.
  void replace_overflows(const TileScratch& scratch, const Block& block,
                         DenseRows<T> results) const {
    constexpr T kLargest = std::numeric_limits<T>::max();
    const int exponent = std::ilogb(static_cast<T>(tiles_.key_count())) + 2;
    Totals retry{{scratch.area<T>(kRetryArea), sum_pitch_}, std::ldexp(T{1}, -exponent)};
    average_values(scratch, block, retry);
    for (int64_t row = 0; row < block.rows; ++row) {
      for (int64_t i = row * sum_pitch_; i < row * sum_pitch_ + value_size_; ++i) {
        if (std::isfinite(results.data[i])) continue;
        const T mean = retry.sums.data[i];
        // Only rounding can take a mean of finite values past the largest one.
        results.data[i] =
            std::isfinite(mean) ? std::clamp(mean / retry.headroom, -kLargest, kLargest) : mean;
      }
    }
  }

  void take_keys(const TileScratch& scratch, const Block& block, const T* queries,
                 const KeyTile<T>& whole, Totals& totals) const {
    const RunningSoftmaxKernels<T> kernels = running_softmax_kernels<T>();
    const KeyTile<T> keys = whole.from_first_live();
    const DenseRows<T> sums = totals.sums;
    const auto take_row = [&](int64_t row, T* weights, T scale) {
      const T factor =
          kernels.take_part(weights, keys.bias_of(row), keys.count, scale, totals.softmaxes[row]);
      for (int64_t i = 0; totals.headroom != 1 && i < keys.count; ++i) {
        weights[i] *= totals.headroom;
      }
      tiles_.dropped(scratch.task(), block, row, keys).apply(weights);
      T* sum = sums.data + row * sums.pitch;
      for (int64_t i = 0; factor != 1 && i < value_size_; ++i) sum[i] *= factor;
    };
    const DenseRows<const T> weights = tiles_.score(scratch, block, queries, keys, take_row);
    const LiveValues<T> live_values(values_, keys.live, keys.first);
    multiply_by_panels<T>(scratch, weights, block.rows,
                          keys.has_gaps() ? static_cast<const Factor&>(live_values) : values_,
                          block.head, {keys.first, keys.count, 0, value_size_}, sums, true);
  }

  ScoreTiles<T> tiles_;
  int64_t value_size_;
  int64_t sum_pitch_;
  DenseFactor values_;
  Rows out_;
  std::optional<Rows> sink_;
  std::optional<Rows> log_sum_;
  std::optional<Rows> maxima_;
  std::optional<Rows> sums_;
};

template <class T>
Work work_in(const Attention& attention) {
  TiledAttention<T> tiled(attention);
  const double nanoseconds = tiled.nanoseconds();
  return {.nanoseconds = nanoseconds, .run = std::move(tiled)};
}

}  // namespace

Work work_of(const Attention& attention) {
  if (attention.out.count() == 0) return {.run = [](const Task& /*task*/) {}};
  const aclDataType computes_in =
      computing_type_for({&attention.query, &attention.key, &attention.value, &attention.out,
                          attention.bias ? &*attention.bias : nullptr});
  return computes_in == ACL_DOUBLE ? work_in<double>(attention) : work_in<float>(attention);
}

}  // namespace foothill
