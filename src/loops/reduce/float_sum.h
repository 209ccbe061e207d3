#pragma once

#include <tuple>

#include "kernels/float_sums.h"
#include "loops/reduce/reduction_loop.h"

namespace foothill {

// All but `finish` of a Reducer that sums floats, their magnitudes or their squares in vectors.
class FloatSum {
 public:
  using In = std::tuple<float>;
  using Out = std::tuple<double>;
  using State = double;

  static constexpr double kNanosecondsPerElement = 0.1;

  explicit FloatSum(SumTerm term) : sums_(float_sums(term)) {}

  State identity() const { return 0; }
  State merge(State earlier, State later) const { return earlier + later; }
  void add(const ReductionTile& tile, State* totals) const {
    (tile.keeps_columns ? sums_.of_columns : sums_.of_rows)(
        tile.row<float>(0, 0), tile.inputs[0].pitch, tile.rows, tile.columns, totals);
  }

 private:
  FloatSums sums_;
};

}  // namespace foothill
