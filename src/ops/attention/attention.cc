#include "ops/attention/attention.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "loops/matrix/shared_type.h"
#include "ops/attention/score_tiles.h"

namespace foothill {
namespace {

template <class T>
class TiledAttention {
 public:
  explicit TiledAttention(const Attention& given)
      : sources_(given, kDTypeOf<T>),
        value_size_(given.value.dims[kLast]),
        values_(blocks().key_rows_of(given.value)),
        out_(blocks().rows_of(given.out, kDTypeOf<T>)),
        sink_(blocks().rows_of(given.sink, kDTypeOf<T>)),
        log_sum_(blocks().rows_of(given.log_sum, kDTypeOf<T>)),
        maxima_(blocks().rows_of(given.maxima, kDTypeOf<T>)),
        sums_(blocks().rows_of(given.sums, kDTypeOf<T>)) {}

  const QueryBlocks& blocks() const { return sources_.blocks; }

  // Under a causal mask the last blocks cost the most, so they go first.
  void run(const Task& task) const {
    const int64_t count = blocks().blocks();
    share_jobs(task, blocks(), kAreas, blocks().heads() * count, blocks().nanoseconds(),
               [&](const TileScratch& scratch, int64_t job) {
                 attend(scratch, blocks().block(job / count, count - 1 - job % count));
               });
  }

 private:
  enum Area {
    kValueAreas = kFirstAreaAfterScores,
    kTotalArea = kValueAreas + HeadTile::kAreas,
    kResultArea,
    kRetryArea,
    kAreas
  };
  static constexpr int64_t kPartRows = 48;

  // One try at a block.
  struct Attempt {
    // A key that no query sees may hold anything, and NaN times a weight of 0 would spread.
    bool clears_hidden_values = false;
    T headroom = 1;  // The weights are multiplied by it, and so are the results.
  };

  void attend(const TileScratch& scratch, const QueryBlock& block) const {
    T maxima[kMostQueries];
    T sums[kMostQueries];
    const RunningSoftmaxes<T> softmaxes{maxima, sums};
    const Tile tile = blocks().tile_of(block, 0, value_size_);
    T* results = scratch.area<T>(kResultArea);
    if (!average_values(scratch, block, {}, softmaxes, results) &&
        !average_values(scratch, block, {.clears_hidden_values = true}, softmaxes, results)) {
      replace_overflows(scratch, block, softmaxes, results);
    }
    out_.write(scratch, tile, results);
    const auto write_statistic = [&](const std::optional<Rows>& rows, auto statistic) {
      if (!rows) return;
      const int64_t copies = rows->columns().count();
      for (int64_t row = 0; row < block.rows; ++row) {
        std::fill_n(results + row * copies, copies, statistic(row));
      }
      rows->write(scratch, blocks().tile_of(block, 0, copies), results);
    };
    write_statistic(log_sum_, [&](int64_t row) { return maxima[row] + std::log(sums[row]); });
    write_statistic(maxima_, [&](int64_t row) { return maxima[row]; });
    write_statistic(sums_, [&](int64_t row) { return sums[row]; });
  }

  // Returns whether the results are finite where the softmaxes are. A query that sees no key gets
  // zeros.
  bool average_values(const TileScratch& scratch, const QueryBlock& whole, const Attempt& attempt,
                      RunningSoftmaxes<T> softmaxes, T* results) const {
    const QueryBlock block = blocks().counted_part(whole);
    const PaddedRows<T> totals{scratch.area<T>(kTotalArea), round_up(value_size_, kScoreStep)};
    std::fill_n(totals.data, whole.rows * totals.pitch, 0);
    std::fill_n(softmaxes.maxima, whole.rows, kMasked<T>);
    std::fill_n(softmaxes.sums, whole.rows, 0);
    if (sink_) {
      const auto* sinks = sink_->read<T>(scratch, blocks().tile_of(block, 0, 1), kScoreArea);
      for (int64_t row = 0; row < block.rows; ++row) {
        softmaxes.maxima[row] = sinks[row];
        softmaxes.sums[row] = sinks[row] != kMasked<T> ? 1 : 0;
      }
    }
    BlockScores<T> scores(sources_, scratch, block);
    HeadTile values(values_, scratch, kValueAreas);
    scores.for_each_part({0, blocks().key_count()}, kPartRows, [&](const ScorePart<T>& part) {
      const PaddedRows<T> own = totals.from(part.first_row);
      scores.kernels.take_tile(part, softmaxes.from(part.first_row), own, value_size_);
      scores.drop(part, part.products);
      scores.take_like_keys(values, part.whole);
      take_care(attempt, part, values);
      auto weights = part.as_weights(part.products);
      scores.products.add_keys(weights, values, own);
    });
    return scores.kernels.divide(totals, softmaxes.sums, whole.rows, value_size_, results);
  }

  static void take_care(const Attempt& attempt, const ScorePart<T>& part, HeadTile& values) {
    if (attempt.clears_hidden_values) {
      values.keep_only([&](int64_t key) {
        return std::any_of(part.sights, part.sights + part.rows,
                           [key](const Sight<T>& sight) { return sight.sees(key); });
      });
    }
    for (int64_t row = 0; attempt.headroom != 1 && row < part.rows; ++row) {
      for (int64_t key = 0; key < part.keys; ++key) part.products[row][key] *= attempt.headroom;
    }
  }

  // A result is a mean of values, so it fits. The sum that is divided to give it may not. This
  // computes the block again, with weights that a power of 2 makes so small that they add up to at
  // most a half. Results that were finite are kept, since tiny values would lose bits this way.
  void replace_overflows(const TileScratch& scratch, const QueryBlock& block,
                         RunningSoftmaxes<T> softmaxes, T* results) const {
    constexpr T kLargest = std::numeric_limits<T>::max();
    const T headroom = std::ldexp(T{1}, -std::ilogb(static_cast<T>(blocks().key_count())) - 2);
    T* means = scratch.area<T>(kRetryArea);
    average_values(scratch, block, {true, headroom}, softmaxes, means);
    for (int64_t i = 0; i < block.rows * value_size_; ++i) {
      if (std::isfinite(results[i])) continue;
      // Only rounding can take a mean of finite values past the largest one.
      results[i] =
          std::isfinite(means[i]) ? std::clamp(means[i] / headroom, -kLargest, kLargest) : means[i];
    }
  }

  ScoreSources sources_;
  int64_t value_size_;
  HeadRows values_;
  Rows out_;
  std::optional<Rows> sink_;
  std::optional<Rows> log_sum_;
  std::optional<Rows> maxima_;
  std::optional<Rows> sums_;
};

template <class T>
Work work_in(const Attention& attention) {
  const auto tiled = std::make_shared<const TiledAttention<T>>(attention);
  return {.nanoseconds = tiled->blocks().nanoseconds(),
          .run = [tiled](const Task& task) { tiled->run(task); }};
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
