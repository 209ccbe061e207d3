#pragma once

#include <tuple>
#include <type_traits>

#include "kernels/float_folds.h"
#include "loops/reduce/reduction_loop.h"

namespace foothill {

// A Reducer for one of the folds that have a kernel. A product has one input, and a sum has two.
template <FloatFold kFold>
class FloatFolder {
  static constexpr bool kMultiplies = kFold == FloatFold::kProduct;

 public:
  using In = std::conditional_t<kMultiplies, std::tuple<float>, std::tuple<float, float>>;
  using Out = std::tuple<double>;
  using State = double;

  static constexpr double kNanosecondsPerElement = 0.2;

  State identity() const { return kMultiplies ? 1 : 0; }
  State merge(State earlier, State later) const {
    return kMultiplies ? earlier * later : earlier + later;
  }
  void add(const ReductionTile& tile, State* totals) const {
    constexpr size_t kSecond = kMultiplies ? 0 : 1;
    kernel_({tile.row<float>(0, 0), tile.inputs[0].pitch, tile.row<float>(kSecond, 0),
             tile.inputs[kSecond].pitch, tile.rows, tile.columns, tile.keeps_columns},
            totals);
  }
  Out finish(State total, int64_t /*count*/) const { return total; }

 private:
  FoldFloats kernel_ = fold_floats_kernel(kFold);
};

}  // namespace foothill
