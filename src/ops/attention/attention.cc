#include "ops/attention/attention.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "base/wide_range.h"
#include "kernels/all_finite.h"
#include "kernels/running_softmax.h"
#include "loops/matrix/factor.h"
#include "loops/matrix/shared_type.h"
#include "opbase/values.h"

namespace foothill {
namespace {

enum Axis { kBatch, kHead, kPosition, kLast };
enum Area {
  kQueryArea = kFirstOwnArea,
  kScoreArea,
  kBiasArea,
  kMaskArea,
  kSumArea,
  kRetryArea,
  kAreas
};

constexpr int64_t kMostQueries = 192;
constexpr int64_t kKeysAtOnce = 128;
template <class T>
constexpr double kNanosecondsPerProduct = std::is_same_v<T, float> ? 0.03 : 0.3;
constexpr double kNanosecondsPerKeyElement = 0.15;

// Query heads that share a key head get neighbouring rows, so that a block reads those keys once.
Rows rows_by_key_head(const Operand& operand, int64_t key_heads, aclDataType as) {
  const int64_t group = operand.dims[kHead] / key_heads;
  const int64_t stride = stride_of(operand, kHead);
  return {operand,
          Axes()
              .add(operand, kBatch)
              .add(key_heads, key_heads > 1 ? group * stride : 0)
              .add(operand, kPosition)
              .add(group, stride),
          Axes().add(operand, kLast), as};
}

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
      : given_(given),
        key_heads_(given.key.dims[kHead]),
        group_(given.query.dims[kHead] / key_heads_),
        rows_of_head_(given.query.dims[kPosition] * group_),
        head_size_(given.query.dims[kLast]),
        value_size_(given.value.dims[kLast]),
        sum_pitch_(round_up(value_size_, kWidestPanel)),
        block_rows_(std::min(
            kMostQueries, kAreaBytes / bytes_of(kDTypeOf<T>) / std::max(head_size_, sum_pitch_))),
        queries_(rows_by_key_head(given.query, key_heads_, kDTypeOf<T>)),
        keys_(given.key, Axes::of(given.key, 3), kLast, kPosition, kDTypeOf<T>),
        values_(given.value, Axes::of(given.value, 3), kPosition, kLast, kDTypeOf<T>),
        out_(rows_by_key_head(given.out, key_heads_, kDTypeOf<T>)) {
    if (given.bias) bias_ = rows_by_key_head(*given.bias, key_heads_, kDTypeOf<T>);
    if (given.mask) mask_ = rows_by_key_head(*given.mask, key_heads_, given.mask->dtype);
    if (given.log_sum) log_sum_ = rows_by_key_head(*given.log_sum, key_heads_, kDTypeOf<T>);
  }

  double nanoseconds() const {
    return static_cast<double>(heads()) * (static_cast<double>(given_.key.dims[kPosition]) + 1) *
           static_cast<double>(head_size_ + value_size_) *
           (kNanosecondsPerKeyElement +
            static_cast<double>(rows_of_head_) * kNanosecondsPerProduct<T>);
  }

  void operator()(const Task& task) const {
    const int64_t blocks = ceil_div(rows_of_head_, block_rows_);
    parallel_for(heads() * blocks, nanoseconds(), [&](int64_t begin, int64_t end) {
      const TileScratch scratch = scratch_for_products(task, kAreas);
      for (int64_t i = begin; i < end; ++i) {
        // Under a causal mask later blocks cost more, so they alternate with earlier ones.
        const int64_t turn = i % blocks;
        const int64_t first = (turn % 2 == 0 ? turn / 2 : blocks - 1 - turn / 2) * block_rows_;
        attend(scratch, {i / blocks, first, std::min(block_rows_, rows_of_head_ - first)});
      }
    });
  }

 private:
  struct Block {
    int64_t head;  // Of the keys, counted through the batch.
    int64_t first;
    int64_t rows;
  };
  // What a block's queries have gathered from the keys so far.
  struct Totals {
    DenseRows<T> sums;  // Of the values, weighted by the exponentials and by `headroom`.
    T headroom = 1;
    std::array<RunningSoftmax<T>, kMostQueries> softmaxes = {};
  };

  int64_t heads() const { return given_.query.dims[kBatch] * key_heads_; }

  Tile tile_of(const Block& block, int64_t column, int64_t columns) const {
    return {block.head * rows_of_head_ + block.first, block.rows, column, columns};
  }

  int64_t length_of(const Block& block, const std::vector<int64_t>& lengths,
                    const Operand& whole) const {
    return lengths.empty() ? whole.dims[kPosition]
                           : lengths[block.head / key_heads_ % lengths.size()];
  }

  void attend(const TileScratch& scratch, const Block& block) const {
    Totals totals{{scratch.area<T>(kSumArea), sum_pitch_}};
    average_values(scratch, block, totals);
    if (may_have_overflowed(block, totals)) replace_overflows(scratch, block, totals.sums);
    close_gaps(totals.sums, block.rows, value_size_);
    out_.write(scratch, tile_of(block, 0, value_size_), totals.sums.data);
    if (!log_sum_) return;
    auto* logarithms = scratch.area<T>(kScoreArea);
    for (int64_t row = 0; row < block.rows; ++row) {
      logarithms[row] = totals.softmaxes[row].maximum + std::log(totals.softmaxes[row].sum);
    }
    log_sum_->write(scratch, tile_of(block, 0, 1), logarithms);
  }

  // Leaves each query's result, times the headroom, in `totals.sums`. A query that sees no key gets
  // zeros.
  void average_values(const TileScratch& scratch, const Block& whole, Totals& totals) const {
    Block block = whole;
    block.rows = std::clamp<int64_t>(
        length_of(block, given_.query_lengths, given_.query) * group_ - block.first, 0, block.rows);
    std::fill_n(totals.sums.data, whole.rows * sum_pitch_, 0);
    const auto* queries = queries_.read<T>(scratch, tile_of(block, 0, head_size_), kQueryArea);
    const int64_t keys = block.rows > 0 ? length_of(block, given_.key_lengths, given_.key) : 0;
    for (int64_t first = 0; first < keys; first += kKeysAtOnce) {
      take_keys(scratch, block, queries, first, std::min(kKeysAtOnce, keys - first), totals);
    }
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
    const int exponent = std::ilogb(static_cast<T>(given_.key.dims[kPosition])) + 2;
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

  // The bias, with -inf where a mask says. Null if there is neither.
  const T* read_bias(const TileScratch& scratch, const Block& block, int64_t first,
                     int64_t count) const {
    const Tile tile = tile_of(block, first, count);
    const T* bias = bias_ ? bias_->read<T>(scratch, tile, kBiasArea) : nullptr;
    if (!mask_) return bias;
    const auto* mask = mask_->read<uint8_t>(scratch, tile, kMaskArea);
    auto* both = scratch.area<T>(kBiasArea);
    for (int64_t row = 0, at = 0; row < tile.rows; ++row) {
      const int64_t ahead = first - (block.first + row) / group_;
      for (int64_t i = 0; i < count; ++i, ++at) {
        const bool is_seen =
            mask[at] == 0 && ahead + i <= given_.most_after && -ahead - i <= given_.most_before;
        both[at] = !is_seen ? kMasked<T> : bias != nullptr ? bias[at] : 0;
      }
    }
    return both;
  }

  // Scales one query's scores. Those that are not finite are computed again, since they may fit
  // now.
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

  void take_keys(const TileScratch& scratch, const Block& block, const T* queries, int64_t first,
                 int64_t count, Totals& totals) const {
    const RunningSoftmaxKernels<T> kernels = running_softmax_kernels<T>();
    const T* bias = read_bias(scratch, block, first, count);
    int32_t live[kKeysAtOnce];
    int64_t begin = 0;
    int64_t end = count;
    if (bias != nullptr) {
      kernels.find_live(bias, block.rows, count, live);
      while (begin < end && live[end - 1] == 0) --end;
      while (begin < end && live[begin] == 0) ++begin;
      if (begin == end) return;
    }
    const DenseRows<T> scores{scratch.area<T>(kScoreArea), kKeysAtOnce};
    const DenseRows<T> sums = totals.sums;
    const auto multiply = multiplier<T>(block.rows <= kFewRows && keys_.has_dots());
    const Tile keys{0, head_size_, first + begin, end - begin};
    const OverflowWatch watch;
    multiply(scratch, {queries, head_size_}, block.rows, keys_, block.head, keys, scores, false);
    const bool has_overflowed = watch.has_overflowed();
    for (int64_t row = 0; row < block.rows; ++row) {
      T* weights = scores.data + row * scores.pitch;
      auto scale = static_cast<T>(given_.scale);
      if (has_overflowed && !all_finite(weights, keys.columns)) {
        scale_in_wide_range(scratch, queries + row * head_size_, block.head, keys, weights);
        scale = 1;
      }
      const T factor =
          kernels.take_part(weights, bias != nullptr ? bias + row * count + begin : nullptr,
                            keys.columns, scale, totals.softmaxes[row]);
      for (int64_t i = 0; totals.headroom != 1 && i < end - begin; ++i)
        weights[i] *= totals.headroom;
      T* sum = sums.data + row * sums.pitch;
      for (int64_t i = 0; factor != 1 && i < value_size_; ++i) sum[i] *= factor;
    }
    const LiveValues<T> live_values(values_, live, first);
    const bool has_gaps = bias != nullptr && std::find(live + begin, live + end, 0) != live + end;
    multiply_by_panels<T>(scratch, {scores.data, scores.pitch}, block.rows,
                          has_gaps ? static_cast<const Factor&>(live_values) : values_, block.head,
                          {first + begin, end - begin, 0, value_size_}, sums, true);
  }

  Attention given_;
  int64_t key_heads_;
  int64_t group_;
  int64_t rows_of_head_;
  int64_t head_size_;
  int64_t value_size_;
  int64_t sum_pitch_;
  int64_t block_rows_;
  Rows queries_;
  DenseFactor keys_;
  DenseFactor values_;
  Rows out_;
  std::optional<Rows> bias_;
  std::optional<Rows> mask_;
  std::optional<Rows> log_sum_;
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
