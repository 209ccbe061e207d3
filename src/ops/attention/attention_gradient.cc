// Computes each tile of weights again, from the maxima and the sums. A query's gradient adds up its
// tiles in order, and a key's adds up its blocks in order, so it does not matter whether one job
// does both or two jobs do one each.
#include <algorithm>
#include <cmath>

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

// A matrix in scratch memory.
template <class T>
class HeldFactor final : public Factor {
 public:
  explicit HeldFactor(DenseRows<const T> rows) : rows_(rows) {}

  const void* read(const TileScratch& scratch, int64_t /*batch*/, const Tile& tile) const override {
    auto* panel = scratch.area<T>(kPanelArea);
    for (int64_t row = 0; row < tile.rows; ++row) {
      std::copy_n(rows_.data + (tile.row + row) * rows_.pitch + tile.column, tile.columns,
                  panel + row * tile.columns);
    }
    return panel;
  }

 private:
  DenseRows<const T> rows_;
};

// The gradient of some keys or values of one head. It is kept transposed, a tile after another,
// which spares transposing each tile of weights.
template <class T>
class KeySums {
 public:
  KeySums(KeyRange keys, int64_t size)
      : keys_(keys), size_(size), sums_(round_up(keys.end - keys.begin, kKeysAtOnce) * size) {}

  // Adds the product of `transposed`, which has a column for each query, and `weights`.
  void add(const TileScratch& scratch, const T* transposed, int64_t queries,
           DenseRows<const T> weights, const KeyTile<T>& keys) {
    multiply_by_panels<T>(scratch, {transposed, queries}, size_, HeldFactor<T>(weights), 0,
                          {0, queries, 0, keys.count}, tile_at(keys.first), true);
  }

  // `out` has a column for each key. The sums are spent.
  void write(const TileScratch& scratch, const Rows& out, int64_t head) {
    constexpr int64_t kRowsInArea = kAreaBytes / sizeof(T) / kKeysAtOnce;
    for (int64_t first = keys_.begin; first < keys_.end; first += kKeysAtOnce) {
      const int64_t count = std::min(kKeysAtOnce, keys_.end - first);
      close_gaps(tile_at(first), size_, count);
      for (int64_t row = 0; row < size_; row += kRowsInArea) {
        out.write(scratch, {head * size_ + row, std::min(kRowsInArea, size_ - row), first, count},
                  tile_at(first).data + row * count);
      }
    }
  }

 private:
  DenseRows<T> tile_at(int64_t first) {
    return {sums_.data() + (first - keys_.begin) * size_, kKeysAtOnce};
  }

  KeyRange keys_;
  int64_t size_;
  std::vector<T> sums_;
};

template <class T>
class TiledGradient {
 public:
  // `bias_sums` is a temporary of zeros, which is broadcast as the bias is.
  TiledGradient(const Attention& given, const AttentionGradients& gradients,
                const std::optional<Operand>& bias_sums)
      : tiles_(given),
        scale_(static_cast<T>(given.scale)),
        head_size_(given.key.dims[kLast]),
        value_size_(given.value.dims[kLast]),
        keys_(given.key, Axes::of(given.key, 3), kPosition, kLast, kDTypeOf<T>),
        values_(given.value, Axes::of(given.value, 3), kLast, kPosition, kDTypeOf<T>),
        out_(tiles_.rows_of(given.out)),
        maxima_(tiles_.rows_of(*given.maxima)),
        sums_(tiles_.rows_of(*given.sums)),
        sink_(tiles_.rows_of(given.sink)),
        out_gradient_(tiles_.rows_of(gradients.out)),
        query_gradient_(tiles_.rows_of(gradients.query)),
        key_gradient_(by_element(gradients.key)),
        value_gradient_(by_element(gradients.value)),
        sink_gradient_(tiles_.rows_of(gradients.sink)),
        bias_sums_(bias_sums),
        bias_rows_(tiles_.rows_of(bias_sums)) {}

  double nanoseconds() const { return tiles_.nanoseconds() * kProductsTogether / 2; }

  void operator()(const Task& task) const {
    const int64_t threads = thread_count();
    const int64_t heads = tiles_.heads();
    const bool leaves_threads_idle =
        round_up(heads, threads) * kProductsTogether > heads * kProductsApart;
    const bool queries_share_bias =
        shares_bias(kBatch) || shares_bias(kHead) || shares_bias(kPosition);
    if (!queries_share_bias && leaves_threads_idle && nanoseconds() > kLeastToSplit) {
      run_in_parts(task);
    } else {
      run_by_heads(task);
    }
  }

 private:
  enum Area {
    kOutGradientArea = kFirstAreaAfterScores,
    kTransposedQueryArea,
    kTransposedOutGradientArea,
    kScoreGradientArea,
    kQuerySumArea,
    kAreas
  };
  // The products for each tile, if one job gives all gradients, and if the queries have their own.
  static constexpr int64_t kProductsTogether = 5;
  static constexpr int64_t kProductsApart = 7;
  static constexpr double kLeastToSplit = 200e3;
  static constexpr int64_t kKeysOfAPart = 2 * kKeysAtOnce;

  struct KeyTotals {
    KeySums<T> keys;
    KeySums<T> values;
  };
  // What every tile needs to know of a block.
  struct Queries {
    QueryBlock block;
    const T* data;
    const T* out_gradient;
    std::array<RunningSoftmax<T>, kMostQueries> softmaxes = {};
    std::array<T, kMostQueries> means = {};  // Of the weights' gradients, by those weights.
  };

  static Rows by_element(const Operand& operand) {
    return {operand, Axes::of(operand, 3).add(operand, kLast), Axes().add(operand, kPosition),
            kDTypeOf<T>};
  }

  bool shares_bias(int axis) const {
    return bias_sums_ && bias_sums_->dims[axis] > 1 && bias_sums_->strides[axis] == 0;
  }

  // Heads that share a bias take turns in one job.
  void run_by_heads(const Task& task) const {
    const int64_t key_heads = tiles_.key_heads();
    const int64_t batch = tiles_.heads() / key_heads;
    const int64_t batch_jobs = shares_bias(kBatch) ? 1 : batch;
    const int64_t head_jobs = shares_bias(kHead) ? 1 : key_heads;
    parallel_for(batch_jobs * head_jobs, nanoseconds(), [&](int64_t begin, int64_t end) {
      const TileScratch scratch = scratch_for_products(task, kAreas);
      for (int64_t job = begin; job < end; ++job) {
        for (int64_t sample = job / head_jobs; sample < batch; sample += batch_jobs) {
          for (int64_t head = job % head_jobs; head < key_heads; head += head_jobs) {
            sum_for_keys(scratch, sample * key_heads + head, tiles_.all_keys(), true);
          }
        }
      }
    });
  }

  void run_in_parts(const Task& task) const {
    const auto share = [&](int64_t parts, auto visit) {
      parallel_for(tiles_.heads() * parts, nanoseconds(), [&](int64_t begin, int64_t end) {
        const TileScratch scratch = scratch_for_products(task, kAreas);
        for (int64_t i = begin; i < end; ++i) {
          visit(scratch, i / parts, from_both_ends(i % parts, parts));
        }
      });
    };
    share(tiles_.blocks(), [&](const TileScratch& scratch, int64_t head, int64_t part) {
      take_block(scratch, tiles_.block(head, part), tiles_.all_keys(), true, nullptr);
    });
    const int64_t count = tiles_.key_count();
    share(ceil_div(count, kKeysOfAPart),
          [&](const TileScratch& scratch, int64_t head, int64_t part) {
            const int64_t first = part * kKeysOfAPart;
            sum_for_keys(scratch, head, {first, std::min(first + kKeysOfAPart, count)}, false);
          });
  }

  void sum_for_keys(const TileScratch& scratch, int64_t head, KeyRange keys,
                    bool with_queries) const {
    KeyTotals totals{{keys, head_size_}, {keys, value_size_}};
    for (int64_t place = 0; place < tiles_.blocks(); ++place) {
      const QueryBlock block = tiles_.block(head, place);
      const KeyRange reach = tiles_.reach_of(block);
      if (with_queries || (reach.begin < keys.end && reach.end > keys.begin)) {
        take_block(scratch, block, keys, with_queries, &totals);
      }
    }
    totals.keys.write(scratch, key_gradient_, head);
    totals.values.write(scratch, value_gradient_, head);
  }

  // Adds to `totals` if they are given. `with_queries` needs all the keys.
  void take_block(const TileScratch& scratch, const QueryBlock& block, KeyRange range,
                  bool with_queries, KeyTotals* totals) const {
    const Queries queries = read_block(scratch, block);
    auto* transposed_queries = scratch.area<T>(kTransposedQueryArea);
    auto* transposed_out_gradient = scratch.area<T>(kTransposedOutGradientArea);
    if (totals != nullptr) {
      transpose(queries.data, block.rows, head_size_, transposed_queries);
      transpose(queries.out_gradient, block.rows, value_size_, transposed_out_gradient);
    }
    const DenseRows<T> sums{scratch.area<T>(kQuerySumArea), round_up(head_size_, kWidestPanel)};
    if (with_queries) std::fill_n(sums.data, block.rows * sums.pitch, 0);
    tiles_.for_each_tile(scratch, block, range, [&](const KeyTile<T>& keys) {
      const auto [weights, gradients] = weights_and_score_gradients(scratch, queries, keys);
      if (with_queries) {
        multiply_by_panels<T>(scratch, gradients, block.rows, keys_, block.head,
                              {keys.first, keys.count, 0, head_size_}, sums, true);
        add_to_bias(scratch.task(), block, keys, gradients);
      }
      if (totals != nullptr) {
        totals->keys.add(scratch, transposed_queries, block.rows, gradients, keys);
        totals->values.add(scratch, transposed_out_gradient, block.rows, weights, keys);
      }
    });
    if (!with_queries) return;
    close_gaps(sums, block.rows, head_size_);
    query_gradient_.write(scratch, tiles_.tile_of(block, 0, head_size_), sums.data);
    write_sink_terms(scratch, queries);
  }

  Queries read_block(const TileScratch& scratch, const QueryBlock& block) const {
    const Tile results = tiles_.tile_of(block, 0, value_size_);
    Queries queries{block, tiles_.read_queries(scratch, block),
                    out_gradient_.read<T>(scratch, results, kOutGradientArea)};
    const auto* out = out_.read<T>(scratch, results, kScoreArea);
    const auto* maxima = maxima_.read<T>(scratch, tiles_.tile_of(block, 0, 1), kBiasArea);
    const auto* sums = sums_.read<T>(scratch, tiles_.tile_of(block, 0, 1), kMaskArea);
    for (int64_t row = 0; row < block.rows; ++row) {
      double mean = 0;
      for (int64_t i = row * value_size_; i < (row + 1) * value_size_; ++i) {
        mean += double{out[i]} * queries.out_gradient[i];
      }
      queries.softmaxes[row] = {maxima[row], sums[row]};
      queries.means[row] = static_cast<T>(mean);
    }
    return queries;
  }

  static void transpose(const T* from, int64_t rows, int64_t columns, T* to) {
    copy_plane_kernel(bits_of(kDTypeOf<T>))(
        {reinterpret_cast<std::byte*>(to), 0, rows, 1},
        {reinterpret_cast<std::byte*>(const_cast<T*>(from)), 0, 1, columns}, columns, rows);
  }

  // The weights are those after dropout.
  std::array<DenseRows<const T>, 2> weights_and_score_gradients(const TileScratch& scratch,
                                                                const Queries& queries,
                                                                const KeyTile<T>& keys) const {
    const RunningSoftmaxKernels<T> kernels = running_softmax_kernels<T>();
    const QueryBlock& block = queries.block;
    const DenseRows<T> gradients{scratch.area<T>(kScoreGradientArea), kKeysAtOnce};
    multiply_by_panels<T>(scratch, {queries.out_gradient, value_size_}, block.rows, values_,
                          block.head, {0, value_size_, keys.first, keys.count}, gradients, false);
    const auto take_row = [&](int64_t row, T* weights, T scale) {
      T* own = gradients.data + row * gradients.pitch;
      kernels.weigh(weights, keys.bias_of(row), keys.count, scale, queries.softmaxes[row]);
      const DroppedKeys dropped = tiles_.dropped(scratch.task(), block, row, keys);
      dropped.apply(own);
      kernels.to_score_gradients(own, weights, keys.count, queries.means[row], scale_);
      dropped.apply(weights);
    };
    return {tiles_.score(scratch, block, queries.data, keys, take_row),
            {gradients.data, gradients.pitch}};
  }

  // The bias is added before the scaling, so its gradient is that of the scores.
  void add_to_bias(const Task& task, const QueryBlock& block, const KeyTile<T>& keys,
                   DenseRows<const T> gradients) const {
    if (!bias_sums_ || !bias_rows_) return;
    const int64_t stride = bias_sums_->strides[kLast];
    const int64_t first_row = tiles_.tile_of(block, 0, 0).row;
    for (int64_t row = 0; row < block.rows; ++row) {
      T* sums = reinterpret_cast<T*>(task.data(bias_sums_->slot)) +
                bias_rows_->rows().offset_of(first_row + row) + keys.first * stride;
      const T* terms = gradients.data + row * gradients.pitch;
      for (int64_t i = 0; i < keys.count; ++i) sums[i * stride] += terms[i];
    }
  }

  void write_sink_terms(const TileScratch& scratch, const Queries& queries) const {
    if (!sink_ || !sink_gradient_) return;
    const Tile tile = tiles_.tile_of(queries.block, 0, 1);
    const auto* sinks = sink_->read<T>(scratch, tile, kBiasArea);
    auto* terms = scratch.area<T>(kScoreArea);
    for (int64_t row = 0; row < tile.rows; ++row) {
      const auto [maximum, sum] = queries.softmaxes[row];
      terms[row] = sum == 0 ? 0 : -std::exp(sinks[row] - maximum) / sum * queries.means[row];
    }
    sink_gradient_->write(scratch, tile, terms);
  }

  ScoreTiles<T> tiles_;
  T scale_;
  int64_t head_size_;
  int64_t value_size_;
  DenseFactor keys_;
  DenseFactor values_;
  Rows out_;
  Rows maxima_;
  Rows sums_;
  std::optional<Rows> sink_;
  Rows out_gradient_;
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
    TiledGradient<T> work(attention, gradients, bias_sums);
    const double nanoseconds = work.nanoseconds();
    return Work{.nanoseconds = nanoseconds, .run = std::move(work)};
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
