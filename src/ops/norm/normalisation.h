// The loop of the layer, group and RMS norms: y = (x - mean) * rstd * weight + bias for each row.
#pragma once

#include <optional>

#include "loops/rows/rows.h"

namespace foothill {

// The elements of a row share their mean and rstd, which are read and written as DOUBLE. Weights
// have rows too, because a group norm's differ from row to row.
struct Normalisation {
  aclDataType compute_type;  // FLOAT or DOUBLE: the type of every other operand's tiles.
  Rows x;
  Rows y;
  bool centres;  // If not, the mean counts as 0.
  double eps;
  std::optional<Rows> addend = {};  // If given, it is added to x first.
  std::optional<Rows> x_sum = {};   // Where that sum is stored.
  std::optional<Rows> weight = {};
  std::optional<Rows> bias = {};
  std::optional<Rows> mean = {};
  std::optional<Rows> rstd = {};
};

// It works in place. No step overflows or underflows for finite rows, however large or small.
Work normalise_rows(const Normalisation& job);

}  // namespace foothill
