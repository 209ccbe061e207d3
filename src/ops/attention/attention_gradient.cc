// Computes each tile of weights again, from the maxima and the sums. A query's gradient adds up its
// tiles in order, and a key's adds up its blocks in order, so it does not matter how the work is
// divided into jobs.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>

#include "base/parallel.h"
#include "loops/elementwise/broadcast.h"
#include "loops/elementwise/copy.h"
#include "loops/elementwise/fill.h"
#include "loops/float_or_double.h"
#include "opbase/steps.h"
#include "ops/attention/attention.h"
#include "ops/attention/score_tiles.h"

namespace foothill {
namespace {

// Writes rows that have padding. They are spent.
template <class T>
void write_padded(const TileScratch& scratch, const Rows& out, const Tile& tile,
                  PaddedRows<T> rows) {
  for (int64_t row = 1; row < tile.rows && rows.pitch != tile.columns; ++row) {
    std::memmove(rows.data + row * tile.columns, rows[row], tile.columns * sizeof(T));
  }
  out.write(scratch, tile, rows.data);
}

// The gradient of some keys or values of one head: a tile after another, with a column for each
// key.
template <class T>
class KeySums {
 public:
  KeySums(const QueryBlocks& blocks, KeyRange keys, int64_t size)
      : keys_(keys),
        size_(size),
        at_once_(blocks.keys_at_once()),
        pitch_(std::min(blocks.score_pitch(),
                        round_up(keys.end - keys.begin, kScoreStep) + kScoreStep / 2)),
        count_(ceil_div(keys.end - keys.begin, at_once_) * size * pitch_),
        sums_(count_ + kCacheLineBytes / sizeof(T)) {}

  PaddedRows<T> tile_at(int64_t key) {
    return {start() + (key - keys_.begin) / at_once_ * size_ * pitch_, pitch_};
  }

  void add(KeySums& other) {
    std::transform(start(), start() + count_, other.start(), start(), std::plus<>());
  }

  // `first_row` is that of the head's first key.
  void write(const TileScratch& scratch, const Rows& out, int64_t first_row) {
    auto* rows = scratch.area<std::byte>(kScoreArea);
    for (int64_t first = keys_.begin; first < keys_.end; first += at_once_) {
      const int64_t count = std::min(at_once_, keys_.end - first);
      const Plane columns{reinterpret_cast<std::byte*>(tile_at(first).data), 0, 1, pitch_};
      copy_plane_kernel(bits_of(kDTypeOf<T>))({rows, 0, size_, 1}, columns, count, size_);
      out.write(scratch, {first_row + first, count, 0, size_}, rows);
    }
  }

 private:
  T* start() {
    const uintptr_t skipped = -reinterpret_cast<uintptr_t>(sums_.data()) % kCacheLineBytes;
    return sums_.data() + skipped / sizeof(T);
  }

  KeyRange keys_;
  int64_t size_;
  int64_t at_once_;
  int64_t pitch_;
  int64_t count_;
  std::vector<T> sums_;  // With room to start at a cache line.
};

template <class T>
class TiledGradient {
 public:
  // `bias_sums` is a temporary of zeros, which is broadcast as the bias is.
  TiledGradient(const Attention& given, const AttentionGradients& gradients,
                const std::optional<Operand>& bias_sums)
      : sources_(given, kDTypeOf<T>),
        head_size_(given.key.dims[kLast]),
        value_size_(given.value.dims[kLast]),
        values_(blocks().key_rows_of(given.value)),
        out_gradient_(blocks().query_rows_of(gradients.out)),
        wide_out_gradient_(blocks().rows_of(gradients.out, kDTypeOf<T>)),
        out_(blocks().rows_of(given.out, kDTypeOf<T>)),
        maxima_(blocks().rows_of(*given.maxima, kDTypeOf<T>)),
        sums_(blocks().rows_of(*given.sums, kDTypeOf<T>)),
        sink_(blocks().rows_of(given.sink, kDTypeOf<T>)),
        query_gradient_(blocks().rows_of(gradients.query, kDTypeOf<T>)),
        key_gradient_(Rows::along_last_axes(gradients.key, 1, kDTypeOf<T>)),
        value_gradient_(Rows::along_last_axes(gradients.value, 1, kDTypeOf<T>)),
        sink_gradient_(blocks().rows_of(gradients.sink, kDTypeOf<T>)),
        bias_sums_(bias_sums),
        bias_rows_(blocks().rows_of(bias_sums, kDTypeOf<T>)) {}

  double nanoseconds() const { return blocks().nanoseconds() * kProductsTogether / 2; }

  void run(const Task& task) const {
    if (shares_bias(kBatch) || shares_bias(kHead) || shares_bias(kPosition))
      return run_by_heads(task);
    const int64_t jobs = blocks().heads() * shares();
    const bool leaves_threads_idle =
        round_up<int64_t>(jobs, thread_count()) * kProductsTogether > jobs * kProductsApart;
    if (leaves_threads_idle && nanoseconds() > kLeastToSplit) return run_in_parts(task);
    shares() > 1 ? run_by_shares(task) : run_by_heads(task);
  }

 private:
  enum Area {
    kValueAreas = kFirstAreaAfterScores,
    kOutGradientAreas = kValueAreas + HeadTile::kAreas,
    kScoreGradientArea = kOutGradientAreas + HeadTile::kAreas,
    kQuerySumArea,
    kAreas
  };
  // The products for each tile, if one job gives all gradients, and if the queries have their own.
  static constexpr int64_t kProductsTogether = 5;
  static constexpr int64_t kProductsApart = 7;
  static constexpr double kLeastToSplit = 200e3;
  static constexpr int64_t kEnoughHeads = 6;
  static constexpr double kMostSumsInShares = 0x1p23;
  static constexpr int64_t kPartRows = 72;

  struct KeyTotals {
    void add(KeyTotals& other) { keys.add(other.keys), values.add(other.values); }

    KeySums<T> keys;
    KeySums<T> values;
  };
  // What every tile needs to know of a block's queries.
  struct Statistics {
    T maxima[kMostQueries];
    T sums[kMostQueries];
    T means[kMostQueries];  // Of the weights' gradients, by those weights.
  };

  const QueryBlocks& blocks() const { return sources_.blocks; }
  KeyRange all_keys() const { return {0, blocks().key_count()}; }

  // Few heads of keys would leave threads idle. Then each run of blocks sums its share of the keys'
  // gradients apart, and the shares are added in order.
  int64_t shares() const {
    const int64_t heads = blocks().heads();
    const double sums = static_cast<double>(heads * blocks().runs()) *
                        static_cast<double>(blocks().key_count()) *
                        static_cast<double>(head_size_ + value_size_);
    return heads < kEnoughHeads && sums <= kMostSumsInShares ? blocks().runs() : 1;
  }

  bool shares_bias(int axis) const {
    return bias_sums_ && bias_sums_->dims[axis] > 1 && bias_sums_->strides[axis] == 0;
  }

  void share(const Task& task, int64_t jobs,
             FunctionRef<void(const TileScratch&, int64_t)> visit) const {
    share_jobs(task, blocks(), kAreas, jobs, nanoseconds(), visit);
  }

  // Heads that share a bias take turns in one job.
  void run_by_heads(const Task& task) const {
    const int64_t key_heads = blocks().key_heads();
    const int64_t batch = blocks().heads() / key_heads;
    const int64_t batch_jobs = shares_bias(kBatch) ? 1 : batch;
    const int64_t head_jobs = shares_bias(kHead) ? 1 : key_heads;
    share(task, batch_jobs * head_jobs, [&](const TileScratch& scratch, int64_t job) {
      for (int64_t sample = job / head_jobs; sample < batch; sample += batch_jobs) {
        for (int64_t head = job % head_jobs; head < key_heads; head += head_jobs) {
          write_for_keys(scratch, sample * key_heads + head, all_keys(), true);
        }
      }
    });
  }

  void run_by_shares(const Task& task) const {
    std::vector<std::optional<KeyTotals>> totals(blocks().heads() * shares());
    share(task, std::ssize(totals), [&](const TileScratch& scratch, int64_t job) {
      totals[job] = sum_share(scratch, job / shares(), job % shares(), all_keys(), true);
    });
    share(task, blocks().heads(), [&](const TileScratch& scratch, int64_t head) {
      KeyTotals& first = *totals[head * shares()];
      for (int64_t i = 1; i < shares(); ++i) first.add(*totals[head * shares() + i]);
      write(scratch, head, first);
    });
  }

  void run_in_parts(const Task& task) const {
    const int64_t count = blocks().blocks();
    share(task, blocks().heads() * count, [&](const TileScratch& scratch, int64_t job) {
      take_block(scratch, blocks().block(job / count, count - 1 - job % count), all_keys(), true,
                 nullptr);
    });
    const int64_t parts = ceil_div(blocks().key_count(), kMostKeys);
    share(task, blocks().heads() * parts, [&](const TileScratch& scratch, int64_t job) {
      const int64_t first = job % parts * kMostKeys;
      write_for_keys(scratch, job / parts,
                     {first, std::min(first + kMostKeys, blocks().key_count())}, false);
    });
  }

  void write_for_keys(const TileScratch& scratch, int64_t head, KeyRange keys,
                      bool with_queries) const {
    KeyTotals totals = sum_share(scratch, head, 0, keys, with_queries);
    for (int64_t i = 1; i < shares(); ++i) {
      KeyTotals next = sum_share(scratch, head, i, keys, with_queries);
      totals.add(next);
    }
    write(scratch, head, totals);
  }

  void write(const TileScratch& scratch, int64_t head, KeyTotals& totals) const {
    totals.keys.write(scratch, key_gradient_, head * blocks().key_count());
    totals.values.write(scratch, value_gradient_, head * blocks().key_count());
  }

  KeyTotals sum_share(const TileScratch& scratch, int64_t head, int64_t index, KeyRange keys,
                      bool with_queries) const {
    KeyTotals totals{{blocks(), keys, head_size_}, {blocks(), keys, value_size_}};
    const int64_t count = blocks().blocks() / shares();
    for (int64_t place = index * count; place < (index + 1) * count; ++place) {
      take_block(scratch, blocks().block(head, place), keys, with_queries, &totals);
    }
    return totals;
  }

  // Adds to `totals` if they are given. `with_queries` needs all the keys.
  void take_block(const TileScratch& scratch, const QueryBlock& block, KeyRange range,
                  bool with_queries, KeyTotals* totals) const {
    BlockScores<T> scores(sources_, scratch, block);
    if (!with_queries && !scores.reaches(range)) return;
    Statistics statistics;
    read_statistics(scratch, block, statistics);
    HeadTile values(values_, scratch, kValueAreas);
    HeadTile out_gradient(out_gradient_, scratch, kOutGradientAreas);
    out_gradient.take(blocks().tile_of(block, 0, 0).row, block.rows);
    const PaddedRows<T> gradients{scratch.area<T>(kScoreGradientArea), blocks().score_pitch()};
    const PaddedRows<T> sums{scratch.area<T>(kQuerySumArea), round_up(head_size_, kScoreStep)};
    if (with_queries) std::fill_n(sums.data, block.rows * sums.pitch, 0);
    HeadProducts& products = scores.products;
    scores.for_each_part(range, kPartRows, [&](const ScorePart<T>& part) {
      const int64_t first = part.first_row;
      scores.take_like_keys(values, part.whole);
      products.dots(out_gradient, first, part.rows, values, part.keys, gradients);
      scores.drop(part, gradients);
      scores.kernels.take_gradients(part, {statistics.maxima + first, statistics.sums + first},
                                    statistics.means + first,
                                    static_cast<T>(blocks().given().scale), gradients);
      auto of_scores = part.as_weights(gradients);
      if (with_queries) {
        products.add_keys(of_scores, scores.keys, sums.from(first));
        add_to_bias(scratch.task(), block, part, gradients);
      }
      if (totals == nullptr) return;
      products.add_queries(of_scores, scores.queries, first,
                           totals->keys.tile_at(part.whole.begin));
      scores.drop(part, part.products);
      auto weights = part.as_weights(part.products);
      products.add_queries(weights, out_gradient, first, totals->values.tile_at(part.whole.begin));
    });
    if (!with_queries) return;
    write_padded(scratch, query_gradient_, blocks().tile_of(block, 0, head_size_), sums);
    write_sink_terms(scratch, block, statistics);
  }

  void read_statistics(const TileScratch& scratch, const QueryBlock& block, Statistics& out) const {
    const Tile results = blocks().tile_of(block, 0, value_size_);
    running_softmax_kernels<T>().row_dots(out_.read<T>(scratch, results, kScoreArea),
                                          wide_out_gradient_.read<T>(scratch, results, kBiasArea),
                                          block.rows, value_size_, out.means);
    const Tile column = blocks().tile_of(block, 0, 1);
    std::copy_n(maxima_.read<T>(scratch, column, kScoreArea), block.rows, out.maxima);
    std::copy_n(sums_.read<T>(scratch, column, kScoreArea), block.rows, out.sums);
  }

  // The bias is added before the scaling, so its gradient is that of the products.
  void add_to_bias(const Task& task, const QueryBlock& block, const ScorePart<T>& part,
                   PaddedRows<T> gradients) const {
    if (!bias_sums_ || !bias_rows_) return;
    const int64_t stride = bias_sums_->strides[kLast];
    const int64_t first_row = blocks().tile_of(block, 0, 0).row + part.first_row;
    for (int64_t row = 0; row < part.rows; ++row) {
      T* sums = reinterpret_cast<T*>(task.data(bias_sums_->slot)) +
                bias_rows_->rows().offset_of(first_row + row) + part.whole.begin * stride;
      for (int64_t i = 0; i < part.keys; ++i) sums[i * stride] += gradients[row][i];
    }
  }

  void write_sink_terms(const TileScratch& scratch, const QueryBlock& block,
                        const Statistics& statistics) const {
    if (!sink_ || !sink_gradient_) return;
    const Tile tile = blocks().tile_of(block, 0, 1);
    const auto* sinks = sink_->read<T>(scratch, tile, kBiasArea);
    auto* terms = scratch.area<T>(kScoreArea);
    for (int64_t row = 0; row < tile.rows; ++row) {
      const T sum = statistics.sums[row];
      terms[row] =
          sum == 0 ? 0
                   : -std::exp(sinks[row] - statistics.maxima[row]) / sum * statistics.means[row];
    }
    sink_gradient_->write(scratch, tile, terms);
  }

  ScoreSources sources_;
  int64_t head_size_;
  int64_t value_size_;
  HeadRows values_;
  HeadRows out_gradient_;
  Rows wide_out_gradient_;
  Rows out_;
  Rows maxima_;
  Rows sums_;
  std::optional<Rows> sink_;
  Rows query_gradient_;
  Rows key_gradient_;
  Rows value_gradient_;
  std::optional<Rows> sink_gradient_;
  std::optional<Operand> bias_sums_;
  std::optional<Rows> bias_rows_;
};

template <class T>
Work gradients_in(const Attention& attention, const AttentionGradients& gradients) {
  const auto tiled = [&](const std::optional<Operand>& bias_sums) {
    if (attention.query.count() == 0 && attention.key.count() == 0) return in_turn({});
    const auto work = std::make_shared<const TiledGradient<T>>(attention, gradients, bias_sums);
    return Work{.nanoseconds = work->nanoseconds(),
                .run = [work](const Task& task) { work->run(task); }};
  };
  if (!gradients.bias || !attention.bias) return tiled(std::nullopt);
  Steps steps;
  const Operand sums = steps.temporary(gradients.bias->shape(), kDTypeOf<T>);
  steps.add(fill_with(sums, scalar_of(0.0)));
  steps.add(tiled(broadcast_to(sums, *attention.bias)));
  steps.add(plan_copy(sums, *gradients.bias));
  return steps.finish();
}

}  // namespace

Work work_of(const Attention& attention, const AttentionGradients& gradients) {
  const aclDataType computes_in =
      float_or_double({&attention.query, &attention.key, &attention.value, &attention.out,
                       attention.bias ? &*attention.bias : nullptr, &gradients.out,
                       &gradients.query, &gradients.key, &gradients.value});
  return computes_in == ACL_DOUBLE ? gradients_in<double>(attention, gradients)
                                   : gradients_in<float>(attention, gradients);
}

}  // namespace foothill
