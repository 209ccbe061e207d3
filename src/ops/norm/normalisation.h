// The loop of the layer and RMS norms: y = (x - mean) * rstd * weight + bias for each row.
#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "loops/rows/rows.h"

namespace foothill {

// An output with one element for each row.
class Statistic {
 public:
  explicit Statistic(const Operand& operand)
      : is_float_(operand.dtype == ACL_FLOAT),
        rows_(Rows::along(operand, 0, is_float_ ? ACL_FLOAT : ACL_DOUBLE)) {}

  // `spare` has room for `count` floats.
  void write(const TileScratch& scratch, int64_t first, int64_t count, const double* values,
             float* spare) const;

 private:
  bool
      is_float_;  // Then it is rounded here, which saves a small call the planning of a conversion.
  Rows rows_;
};

// The elements of a row share their mean and rstd. Weights have one row, or for
// normalise_extreme_rows they may have one for each.
struct Normalisation {
  // As an aggregate it would be cleared first, which shows in the time of a small call.
  Normalisation(aclDataType type, Rows input, Rows output, bool subtracts_mean, double epsilon)
      : compute_type(type),
        x(std::move(input)),
        y(std::move(output)),
        centres(subtracts_mean),
        eps(epsilon) {}

  aclDataType compute_type;  // FLOAT or DOUBLE: the type of the tiles of all Rows below.
  Rows x;
  Rows y;
  bool centres;  // If not, the mean counts as 0.
  double eps;
  std::optional<Rows> addend;  // If given, it is added to x first.
  std::optional<Rows> x_sum;   // Where that sum is stored.
  std::optional<Rows> weight;
  std::optional<Rows> bias;
  std::optional<Statistic> mean;
  std::optional<Statistic> rstd;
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

// It works in place. No step overflows or underflows for finite rows, however large or small.
Work normalise_rows(std::shared_ptr<const Normalisation> job);

// Normalises just the rows that are marked, the slow way. For another loop that leaves those out.
// The marks start with that of `first_row`.
void normalise_extreme_rows(const Task& task, const Normalisation& job, int64_t first_row,
                            std::span<const uint8_t> is_marked);

}  // namespace foothill
