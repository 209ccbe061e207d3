#include "ops/attention/attention.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "kernels/running_softmax.h"
#include "loops/matrix/factor.h"

namespace foothill {
namespace {

enum Axis { kBatch, kHead, kPosition, kLast };
enum Area { kQueryArea = kFirstOwnArea, kScoreArea, kBiasArea, kMaskArea, kSumArea, kAreas };

constexpr int64_t kMostQueries = 192;
constexpr int64_t kKeysAtOnce = 128;
constexpr float kMasked = -std::numeric_limits<float>::infinity();
constexpr double kNanosecondsPerProduct = 0.03;
constexpr double kNanosecondsPerKeyElement = 0.15;

// Heads that share keys are neighbours, so that a block of rows shares them too.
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
class LiveValues final : public Factor {
 public:
  // `live` has an entry for each key from `first` on.
  LiveValues(const Factor& values, const int32_t* live, int64_t first)
      : values_(values), live_(live), first_(first) {}

  const float* read(const TileScratch& scratch, int64_t batch, const Tile& tile) const override {
    const float* all = values_.read(scratch, batch, tile);
    auto* kept = scratch.area<float>(kCodeArea);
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
        block_rows_(std::min(kMostQueries, kAreaFloats / std::max(head_size_, sum_pitch_))),
        queries_(rows_by_key_head(given.query, key_heads_, ACL_FLOAT)),
        keys_(given.key, Axes::of(given.key, 3), kLast, kPosition),
        values_(given.value, Axes::of(given.value, 3), kPosition, kLast),
        out_(rows_by_key_head(given.out, key_heads_, ACL_FLOAT)) {
    if (given.bias) bias_ = rows_by_key_head(*given.bias, key_heads_, ACL_FLOAT);
    if (given.mask) mask_ = rows_by_key_head(*given.mask, key_heads_, given.mask->dtype);
    if (given.log_sum) log_sum_ = rows_by_key_head(*given.log_sum, key_heads_, ACL_FLOAT);
  }

  double nanoseconds() const {
    return static_cast<double>(heads()) * (static_cast<double>(given_.key.dims[kPosition]) + 1) *
           static_cast<double>(head_size_ + value_size_) *
           (kNanosecondsPerKeyElement +
            static_cast<double>(rows_of_head_) * kNanosecondsPerProduct);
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
  using Softmaxes = std::array<RunningSoftmax, kMostQueries>;

  int64_t heads() const { return given_.query.dims[kBatch] * key_heads_; }

  Tile tile_of(const Block& block, int64_t column, int64_t columns) const {
    return {block.head * rows_of_head_ + block.first, block.rows, column, columns};
  }

  int64_t length_of(const Block& block, const std::vector<int64_t>& lengths,
                    const Operand& whole) const {
    return lengths.empty() ? whole.dims[kPosition]
                           : lengths[block.head / key_heads_ % lengths.size()];
  }

  void attend(const TileScratch& scratch, const Block& whole) const {
    Block block = whole;
    block.rows = std::clamp<int64_t>(
        length_of(block, given_.query_lengths, given_.query) * group_ - block.first, 0, block.rows);
    const FloatRows<float> sums{scratch.area<float>(kSumArea), sum_pitch_};
    std::fill_n(sums.data, whole.rows * sums.pitch, 0);
    Softmaxes softmaxes;
    const auto* queries = queries_.read<float>(scratch, tile_of(block, 0, head_size_), kQueryArea);
    const int64_t keys = block.rows > 0 ? length_of(block, given_.key_lengths, given_.key) : 0;
    for (int64_t first = 0; first < keys; first += kKeysAtOnce) {
      take_keys(scratch, block, queries, first, std::min(kKeysAtOnce, keys - first), softmaxes);
    }
    write_results(scratch, whole, sums, softmaxes);
  }

  // The bias, with -inf where a mask says. Null if there is neither.
  const float* read_bias(const TileScratch& scratch, const Block& block, int64_t first,
                         int64_t count) const {
    const Tile tile = tile_of(block, first, count);
    const float* bias = bias_ ? bias_->read<float>(scratch, tile, kBiasArea) : nullptr;
    if (!mask_) return bias;
    const auto* mask = mask_->read<uint8_t>(scratch, tile, kMaskArea);
    auto* both = scratch.area<float>(kBiasArea);
    for (int64_t row = 0, at = 0; row < tile.rows; ++row) {
      const int64_t ahead = first - (block.first + row) / group_;
      for (int64_t i = 0; i < count; ++i, ++at) {
        const bool is_seen =
            mask[at] == 0 && ahead + i <= given_.most_after && -ahead - i <= given_.most_before;
        both[at] = !is_seen ? kMasked : bias != nullptr ? bias[at] : 0;
      }
    }
    return both;
  }

  void take_keys(const TileScratch& scratch, const Block& block, const float* queries,
                 int64_t first, int64_t count, Softmaxes& softmaxes) const {
    const RunningSoftmaxKernels kernels = running_softmax_kernels();
    const float* bias = read_bias(scratch, block, first, count);
    int32_t live[kKeysAtOnce];
    int64_t begin = 0;
    int64_t end = count;
    if (bias != nullptr) {
      kernels.find_live(bias, block.rows, count, live);
      while (begin < end && live[end - 1] == 0) --end;
      while (begin < end && live[begin] == 0) ++begin;
      if (begin == end) return;
    }
    const FloatRows<float> scores{scratch.area<float>(kScoreArea), kKeysAtOnce};
    const FloatRows<float> sums{scratch.area<float>(kSumArea), sum_pitch_};
    const auto multiply =
        block.rows <= kFewRows && keys_.has_dots() ? multiply_by_dots : multiply_by_panels;
    multiply(scratch, {queries, head_size_}, block.rows, keys_, block.head,
             {0, head_size_, first + begin, end - begin}, scores, false);
    for (int64_t row = 0; row < block.rows; ++row) {
      const float factor = kernels.take_part(scores.data + row * scores.pitch,
                                             bias != nullptr ? bias + row * count + begin : nullptr,
                                             end - begin, given_.scale, softmaxes[row]);
      float* sum = sums.data + row * sums.pitch;
      for (int64_t i = 0; factor != 1 && i < value_size_; ++i) sum[i] *= factor;
    }
    const LiveValues live_values(values_, live, first);
    const bool has_gaps = bias != nullptr && std::find(live + begin, live + end, 0) != live + end;
    multiply_by_panels(scratch, {scores.data, scores.pitch}, block.rows,
                       has_gaps ? static_cast<const Factor&>(live_values) : values_, block.head,
                       {first + begin, end - begin, 0, value_size_}, sums, true);
  }

  // A query that sees no key gets zeros.
  void write_results(const TileScratch& scratch, const Block& block, FloatRows<float> sums,
                     const Softmaxes& softmaxes) const {
    auto* logarithms = scratch.area<float>(kScoreArea);
    for (int64_t row = 0; row < block.rows; ++row) {
      const RunningSoftmax& softmax = softmaxes[row];
      float* sum = sums.data + row * sums.pitch;
      const float share = 1 / softmax.sum;
      for (int64_t i = 0; i < value_size_; ++i) sum[i] *= share;
      if (softmax.sum == 0) std::fill_n(sum, value_size_, 0);
      if (log_sum_) logarithms[row] = softmax.maximum + std::log(softmax.sum);
    }
    close_gaps(sums, block.rows, value_size_);
    out_.write(scratch, tile_of(block, 0, value_size_), sums.data);
    if (log_sum_) log_sum_->write(scratch, tile_of(block, 0, 1), logarithms);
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

}  // namespace

Work work_of(const Attention& attention) {
  if (attention.out.count() == 0) return {.run = [](const Task& /*task*/) {}};
  TiledAttention tiled(attention);
  const double nanoseconds = tiled.nanoseconds();
  return {.nanoseconds = nanoseconds, .run = std::move(tiled)};
}

}  // namespace foothill
