#include "ops/norm/normalisation.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "base/overflow_watch.h"
#include "base/wide_range.h"
#include "kernels/row_math.h"
#include "loops/rows/tiling.h"

namespace foothill {
namespace {

enum Area {
  kXArea,
  kAddendArea,
  kYArea,
  kWeightArea,
  kBiasArea,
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

// The weights or biases of one row after another, `pitch` apart. Null if there are none.
template <class T>
struct Weights {
  Weights(const std::optional<Rows>& source, const TileScratch& scratch, Tile tile, Area area) {
    if (!source) return;
    if (source->rows().count() > 1) {
      pitch = tile.columns;
    } else {
      tile = {0, 1, tile.column, tile.columns};
    }
    values = source->read<T>(scratch, tile, area);
  }

  const T* of_row(int64_t row) const { return values + row * pitch; }

  const T* values = nullptr;
  int64_t pitch = 0;
};

// Whether statistics that were summed in double are sound, and can be applied in T. They are not
// for a row near either end of T's range, or one whose spread is lost beside its mean.
template <class T>
bool is_ordinary(double mean, double rstd) {
  constexpr double kLargestScale = std::is_same_v<T, float> ? 0x1p100 : 0x1p450;
  constexpr double kMostDeviationsFromZero = 0x1p20;
  return rstd >= 1 / kLargestScale && rstd <= kLargestScale &&
         (mean == 0 || std::abs(mean) >= std::numeric_limits<T>::min()) &&
         std::abs(mean) * rstd <= kMostDeviationsFromZero;
}

// The fast way, which computes in T.
template <class T>
class OrdinaryRows {
 public:
  explicit OrdinaryRows(const Batch& batch)
      : batch_(batch),
        job_(batch.job),
        scratch_(batch.scratch),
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

  // Returns whether every row is ordinary.
  bool find_statistics() {
    const int64_t rows = batch_.rows;
    const auto length = static_cast<double>(batch_.tiling.columns());
    std::fill_n(means_, rows, 0);
    std::fill_n(scales_, rows, 0);
    if (job_.centres) {
      for_each_segment([&](const Tile& tile, const T* x) {
        for (int64_t i = 0; i < rows; ++i) {
          means_[i] += math_.sum(x + i * tile.columns, tile.columns);
        }
      });
      for (int64_t i = 0; length > 0 && i < rows; ++i) means_[i] /= length;
    }
    for_each_segment([&](const Tile& tile, const T* x) {
      for (int64_t i = 0; i < rows; ++i) {
        scales_[i] += math_.sum_of_squares(x + i * tile.columns, tile.columns, means_[i]);
      }
    });
    for (int64_t i = 0; i < rows; ++i) {
      scales_[i] = 1 / std::sqrt(scales_[i] / length + job_.eps);
      if (!is_ordinary<T>(means_[i], scales_[i])) return false;
    }
    return true;
  }

  void write_results(const Tile tile, const T* x) const {
    const Weights<T> weight(job_.weight, scratch_, tile, kWeightArea);
    const Weights<T> bias(job_.bias, scratch_, tile, kBiasArea);
    T* y = scratch_.area<T>(kYArea);
    const OverflowWatch watch;
    for (int64_t i = 0; i < tile.rows; ++i) {
      math_.normalise(x + i * tile.columns, static_cast<T>(means_[i]), static_cast<T>(scales_[i]),
                      weight.of_row(i), bias.of_row(i), y + i * tile.columns, tile.columns);
    }
    if (job_.weight && job_.bias && watch.has_overflowed())
      mend_overflows(tile, x, weight, bias, y);
    if (job_.x_sum) job_.x_sum->write(scratch_, tile, x);
    job_.y.write(scratch_, tile, y);
  }

  // The bias may bring a weighted value back into range.
  void mend_overflows(const Tile& tile, const T* x, const Weights<T>& weight,
                      const Weights<T>& bias, T* y) const {
    for (int64_t at = 0; at < tile.size(); ++at) {
      if (std::isfinite(y[at])) continue;
      const int64_t row = at / tile.columns;
      const int64_t i = at % tile.columns;
      const WideRange<T> normalised = (x[at] - means_[row]) * scales_[row];
      y[at] = static_cast<T>(normalised * weight.of_row(row)[i] + bias.of_row(row)[i]);
    }
  }

  const Batch& batch_;
  const Normalisation& job_;
  const TileScratch& scratch_;
  double* means_;
  double* scales_;
  RowMathOf<T> math_ = row_math<T>();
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
    const T* weight = Weights<T>(job_.weight, scratch_, tile, kWeightArea).values;
    const T* bias = Weights<T>(job_.bias, scratch_, tile, kBiasArea).values;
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
void normalise_batch(const Batch& batch) {
  if (OrdinaryRows<T>(batch).try_to_normalise()) return;
  if (batch.rows == 1) return ExtremeRow<T>(batch).normalise();
  Batch one = batch;
  one.rows = 1;
  for (; one.first_row < batch.first_row + batch.rows; ++one.first_row) normalise_batch<T>(one);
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
      job->compute_type == ACL_DOUBLE ? normalise_batch<double> : normalise_batch<float>;
  Work work = tiling.map_groups(
      kForwardAreas, [=, shared = std::move(job)](const TileScratch& scratch, int64_t group) {
        const Tile first = tiling.tile(group, 0);
        normalise({*shared, tiling, scratch, group, first.row, first.rows});
      });
  work.in_place = true;
  return work;
}

}  // namespace foothill
