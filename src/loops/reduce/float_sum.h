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

  // Elements of 16 bits are read as they are, and others as FLOAT.
  FloatSum(SumTerm term, aclDataType dtype)
      : dtype_(dtype == ACL_FLOAT16 || dtype == ACL_BF16 ? dtype : ACL_FLOAT),
        sums_(float_sums(term, dtype_)) {}

  void adjust(TileReducer::Traits& traits) const { traits.inputs[0] = dtype_; }
  State identity() const { return 0; }
  State merge(State earlier, State later) const { return earlier + later; }
  void add(const ReductionTile& tile, State* totals) const {
    (tile.keeps_columns ? sums_.of_columns : sums_.of_rows)(
        tile.inputs[0].data, tile.inputs[0].pitch, tile.rows, tile.columns, totals);
  }

 private:
  aclDataType dtype_;
  FloatSums sums_;
};

}  // namespace foothill
