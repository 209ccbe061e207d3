#include "ops/norm/normalisation.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/overflow_watch.h"
#include "base/parallel.h"
#include "base/wide_range.h"
#include "kernels/norms.h"
#include "kernels/plane_norms.h"
#include "loops/rows/tiling.h"

namespace foothill {
namespace {

enum Area {
  kXArea,
  kAddendArea,
  kYArea,
  kWeightArea,
  kBiasArea,
  kCentresArea,
  kMeansArea,
  kScalesArea,
  kForwardAreas
};

// Adjacent rows of one group of the tiling, and the thread's scratch for them.
struct Batch {
  const Normalisation& job;
  const Tiling& tiling;
  const TileScratch& scratch;
  int64_t group;
  int64_t first_row;
  int64_t rows;

  Tile tile(int64_t segment) const {
    const Tile whole = tiling.tile(group, segment);
    return {first_row, rows, whole.column, whole.columns};
  }

  void write_statistics(const double* means, const double* scales) const {
    auto* spare = scratch.area<float>(kYArea);
    if (job.mean) job.mean->write(scratch, first_row, rows, means, spare);
    if (job.rstd) job.rstd->write(scratch, first_row, rows, scales, spare);
  }
};

// The weights or biases of a tile's first row. Null if there are none.
template <class T>
const T* weights_of(const std::optional<Rows>& source, const TileScratch& scratch, const Tile& tile,
                    Area area) {
  if (!source) return nullptr;
  const int64_t row = source->rows().count() > 1 ? tile.row : 0;
  return source->read<T>(scratch, {row, 1, tile.column, tile.columns}, area);
}

// What a thread keeps from one batch to the next, so that it converts the weights once.
template <class T>
struct HeldWeights {
  int64_t column = -1;
  const T* weight = nullptr;
  const T* bias = nullptr;
};

// The fast way, which computes in T.
template <class T>
class OrdinaryRows {
 public:
  OrdinaryRows(const Batch& batch, HeldWeights<T>& held)
      : batch_(batch),
        job_(batch.job),
        scratch_(batch.scratch),
        held_(held),
        means_(scratch_.area<double>(kMeansArea)),
        scales_(scratch_.area<double>(kScalesArea)) {}

  // Returns false, and writes nothing, if a row is not ordinary.
  bool try_to_normalise() {
    if (!find_statistics()) return false;
    for_each_segment([&](const Tile& tile, const T* x) { write_results(tile, x); });
    batch_.write_statistics(means_, scales_);
    return true;
  }

 private:
  template <class Visit>
  void for_each_segment(const Visit& visit) {
    const int64_t segments = batch_.tiling.segments();
    for (int64_t segment = 0; segment < segments; ++segment) {
      const Tile tile = batch_.tile(segment);
      if (x_ == nullptr || segments > 1) x_ = read_input(tile);
      visit(tile, x_);
    }
  }

  const T* read_input(const Tile& tile) const {
    const T* x = job_.x.read<T>(scratch_, tile, kXArea);
    if (!job_.addend) return x;
    T* sums = scratch_.area<T>(kXArea);
    std::transform(x, x + tile.size(), job_.addend->read<T>(scratch_, tile, kAddendArea), sums,
                   std::plus<>());
    return sums;
  }

  // Leaves the sums of the distances from the centres in `means_`, and of their squares in
  // `scales_`. A row's first element is near enough to its mean for sums of twice its precision.
  void sum_moments(T* centres, bool has_centres) {
    std::fill_n(means_, batch_.rows, 0);
    std::fill_n(scales_, batch_.rows, 0);
    for_each_segment([&](const Tile& tile, const T* x) {
      for (int64_t i = 0; centres != nullptr && !has_centres && i < tile.rows; ++i) {
        centres[i] = x[i * tile.columns];
      }
      has_centres = true;
      // The results' memory is fetched meanwhile.
      const ptrdiff_t lead = bytes_between(x, job_.y.dense_place_of(scratch_.task(), tile));
      plane_kernels<T>(job_.compute_type)
          .add_moments({.x = {x, 0, lead}, .planes = tile.rows, .length = tile.columns}, centres,
                       {means_, scales_});
    });
  }

  // Returns whether every row is ordinary.
  bool find_statistics() {
    if (batch_.tiling.columns() == 0) return false;
    const auto length = static_cast<double>(batch_.tiling.columns());
    T* centres = job_.centres ? scratch_.area<T>(kCentresArea) : nullptr;
    sum_moments(centres, false);
    if (job_.centres && std::is_same_v<T, double>) {
      for (int64_t i = 0; i < batch_.rows; ++i) centres[i] += static_cast<T>(means_[i] / length);
      sum_moments(centres, true);
    }
    bool is_all = true;
    for (int64_t i = 0; i < batch_.rows; ++i) {
      const double offset = means_[i] / length;
      const double variance = std::max(scales_[i] / length - offset * offset, 0.0);
      means_[i] = job_.centres ? centres[i] + offset : 0;
      scales_[i] = 1 / std::sqrt(variance + job_.eps);
      is_all = is_all && is_ordinary<T>(means_[i], scales_[i]);
    }
    return is_all;
  }

  void write_results(const Tile tile, const T* x) const {
    if (held_.column != tile.column) {
      held_ = {tile.column, weights_of<T>(job_.weight, scratch_, tile, kWeightArea),
               weights_of<T>(job_.bias, scratch_, tile, kBiasArea)};
    }
    // Mending needs the inputs, so they are not written over yet.
    T* y = reinterpret_cast<T*>(job_.y.dense_place_of(scratch_.task(), tile));
    if (y == nullptr || y == x || y == held_.weight || y == held_.bias)
      y = scratch_.area<T>(kYArea);
    const ptrdiff_t next_tile = tile.size() * static_cast<ptrdiff_t>(sizeof(T));
    const OverflowWatch watch;
    T* centres = scratch_.area<T>(kCentresArea);
    T* scales = centres + tile.rows;
    for (int64_t i = 0; i < tile.rows; ++i) {
      centres[i] = static_cast<T>(means_[i]);
      scales[i] = static_cast<T>(scales_[i]);
    }
    kernels_.normalise_rows({x, held_.weight, centres, scales, tile.rows, tile.columns, next_tile},
                            held_.bias, y);
    if (job_.weight && job_.bias && watch.has_overflowed()) mend_overflows(tile, x, y);
    if (job_.x_sum) job_.x_sum->write(scratch_, tile, x);
    job_.y.write(scratch_, tile, y);
  }

  // The bias may bring a weighted value back into range.
  void mend_overflows(const Tile& tile, const T* x, T* y) const {
    for (int64_t at = 0; at < tile.size(); ++at) {
      if (std::isfinite(y[at])) continue;
      const int64_t row = at / tile.columns;
      const int64_t i = at % tile.columns;
      const WideRange<T> normalised = (x[at] - means_[row]) * scales_[row];
      y[at] = static_cast<T>(normalised * held_.weight[i] + held_.bias[i]);
    }
  }

  const Batch& batch_;
  const Normalisation& job_;
  const TileScratch& scratch_;
  HeldWeights<T>& held_;
  double* means_;
  double* scales_;
  NormKernels<T> kernels_ = norm_kernels<T>();
  const T* x_ = nullptr;
};

// The slow way, for a batch of one row, in which every step has range to spare.
template <class T>
class ExtremeRow {
 public:
  explicit ExtremeRow(const Batch& batch)
      : batch_(batch), job_(batch.job), scratch_(batch.scratch) {}

  void normalise() {
    const auto length = static_cast<Wide>(batch_.tiling.columns());
    Wide mean = 0;
    // The second pass takes out the first's rounding, so that equal values have no spread.
    for (int pass = 0; job_.centres && length > 0 && pass < 2 && std::isfinite(mean); ++pass) {
      mean += sum_of([&](Wide x) { return x - mean; }) / length;
    }
    const Wide variance = sum_of([&](Wide x) { return (x - mean) * (x - mean); }) / length;
    const Wide rstd = 1 / std::sqrt(variance + job_.eps);
    for (int64_t segment = 0; segment < batch_.tiling.segments(); ++segment) {
      write_results(batch_.tile(segment), mean, rstd);
    }
    const double statistics[] = {static_cast<double>(mean), static_cast<double>(rstd)};
    batch_.write_statistics(&statistics[0], &statistics[1]);
  }

 private:
  using Wide = WideRange<T>;

  void read_input(const Tile& tile) {
    x_ = job_.x.read<T>(scratch_, tile, kXArea);
    if (job_.addend) addend_ = job_.addend->read<T>(scratch_, tile, kAddendArea);
  }

  Wide input(int64_t i) const { return addend_ != nullptr ? Wide{x_[i]} + addend_[i] : x_[i]; }

  template <class Term>
  Wide sum_of(const Term& term) {
    Wide sum = 0;
    for (int64_t segment = 0; segment < batch_.tiling.segments(); ++segment) {
      const Tile tile = batch_.tile(segment);
      read_input(tile);
      for (int64_t i = 0; i < tile.columns; ++i) sum += term(input(i));
    }
    return sum;
  }

  void write_results(const Tile& tile, Wide mean, Wide rstd) {
    read_input(tile);
    const T* weight = weights_of<T>(job_.weight, scratch_, tile, kWeightArea);
    const T* bias = weights_of<T>(job_.bias, scratch_, tile, kBiasArea);
    T* y = scratch_.area<T>(kYArea);
    for (int64_t i = 0; i < tile.columns; ++i) {
      Wide value = (input(i) - mean) * rstd;
      if (weight != nullptr) value *= weight[i];
      y[i] = static_cast<T>(bias != nullptr ? value + bias[i] : value);
    }
    if (job_.x_sum) {
      T* sums = scratch_.area<T>(kXArea);
      std::transform(x_, x_ + tile.columns, addend_, sums, std::plus<>());
      job_.x_sum->write(scratch_, tile, sums);
    }
    job_.y.write(scratch_, tile, y);
  }

  const Batch& batch_;
  const Normalisation& job_;
  const TileScratch& scratch_;
  const T* x_ = nullptr;
  const T* addend_ = nullptr;
};

// Each row takes its own way, so that its result does not depend on its neighbours.
template <class T>
void normalise_batch(const Batch& batch, HeldWeights<T>& held) {
  if (OrdinaryRows<T>(batch, held).try_to_normalise()) return;
  if (batch.rows == 1) {
    held = {};
    return ExtremeRow<T>(batch).normalise();
  }
  Batch one = batch;
  one.rows = 1;
  for (; one.first_row < batch.first_row + batch.rows; ++one.first_row) normalise_batch(one, held);
}

template <class T>
void normalise_groups(const Task& task, const Normalisation& job, const Tiling& tiling) {
  parallel_for(tiling.groups(), tiling.nanoseconds(), [&](int64_t begin, int64_t end) {
    const TileScratch scratch = tiling.scratch(task, kForwardAreas);
    HeldWeights<T> held;
    for (int64_t group = begin; group < end; ++group) {
      const Tile first = tiling.tile(group, 0);
      normalise_batch({job, tiling, scratch, group, first.row, first.rows}, held);
    }
  });
}

}  // namespace

void Statistic::write(const TileScratch& scratch, int64_t first, int64_t count,
                      const double* values, float* spare) const {
  const Tile tile{first, count, 0, 1};
  if (!is_float_) return rows_.write(scratch, tile, values);
  for (int64_t i = 0; i < count; ++i) spare[i] = static_cast<float>(values[i]);
  rows_.write(scratch, tile, spare);
}

Work normalise_rows(std::shared_ptr<const Normalisation> job) {
  const Tiling tiling(job->x);
  const auto normalise =
      job->compute_type == ACL_DOUBLE ? normalise_groups<double> : normalise_groups<float>;
  return {
      .nanoseconds = tiling.nanoseconds(),
      .in_place = true,
      .run = [=, shared = std::move(job)](const Task& task) { normalise(task, *shared, tiling); }};
}

void normalise_extreme_rows(const Task& task, const Normalisation& job, int64_t first_row,
                            std::span<const uint8_t> is_marked) {
  const Tiling tiling(job.x);
  tiling.share(task, std::ssize(is_marked), kForwardAreas,
               [&](const TileScratch& scratch, int64_t i) {
                 if (is_marked[i] == 0) return;
                 const Batch batch{job, tiling, scratch, 0, first_row + i, 1};
                 job.compute_type == ACL_DOUBLE ? ExtremeRow<double>(batch).normalise()
                                                : ExtremeRow<float>(batch).normalise();
               });
}

}  // namespace foothill
