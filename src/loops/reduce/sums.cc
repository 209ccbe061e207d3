#include "loops/reduce/sums.h"

#include "kernels/integer_sums.h"
#include "loops/promotion.h"
#include "loops/reduce/float_sum.h"
#include "loops/reduce/reduction.h"
#include "loops/reduce/totals.h"

namespace foothill {
namespace {

struct SumOfFloats : FloatSum {
  bool is_mean;

  void adjust(TileReducer::Traits& traits) const {
    FloatSum::adjust(traits);
    traits.states_are_results = !is_mean;
  }
  Out finish(State total, int64_t count) const {
    return is_mean ? total / static_cast<double>(count) : total;
  }
};

template <class T>
struct Sum {
  using In = std::tuple<T>;
  using Out = std::tuple<T>;
  using State = Total<T>;

  bool is_mean;

  State identity() const { return {}; }
  State of(T value) const { return State::of(value); }
  State merge(State earlier, State later) const { return earlier + later; }
  Out finish(State total, int64_t count) const {
    return is_mean ? total.mean(static_cast<double>(count)) : total.sum();
  }
};

struct SumOfIntegers {
  using In = std::tuple<int64_t>;
  using Out = std::tuple<int64_t>;
  using State = uint64_t;

  IntegerSums kernel = integer_sums();

  State identity() const { return 0; }
  void add(const ReductionTile& tile, State* totals) const {
    kernel(tile.row<uint64_t>(0, 0), tile.inputs[0].pitch, tile.rows, tile.columns,
           tile.keeps_columns, totals);
  }
  State merge(State earlier, State later) const { return earlier + later; }
  Out finish(State total, int64_t /*count*/) const { return static_cast<int64_t>(total); }
};

struct SumOfSquares : Sum<double> {
  State of(double value) const { return State::of_product(value, value); }
};

Work sum_or_mean(bool is_mean, const Operand& self, uint32_t axes, const Operand& out) {
  const Category category = category_of(out.dtype);
  if (category == Category::kComplex) return reduce(Sum<Complex128>{is_mean}, {self}, axes, {out});
  if (category < Category::kFloat && !is_mean) {
    constexpr double kNanosecondsPerInteger = 0.15;
    return reduce(SumOfIntegers(), {self}, axes, {out}, kNanosecondsPerInteger);
  }
  if (computing_type(self.dtype) != ACL_FLOAT) {
    return reduce(Sum<double>{is_mean}, {self}, axes, {out});
  }
  return reduce(SumOfFloats{FloatSum(SumTerm::kValue, self.dtype), is_mean}, {self}, axes, {out},
                FloatSum::kNanosecondsPerElement);
}

}  // namespace

Work sum_along(const Operand& self, uint32_t axes, const Operand& out) {
  return sum_or_mean(false, self, axes, out);
}

Work sum_of_numbers_along(const Operand& self, uint32_t axes, const Operand& out) {
  return reduce(SumOfFloats{FloatSum(SumTerm::kNumber, self.dtype), false}, {self}, axes, {out},
                FloatSum::kNanosecondsPerElement);
}

Work mean_along(const Operand& self, uint32_t axes, const Operand& out) {
  return sum_or_mean(true, self, axes, out);
}

Work sum_of_squares_along(const Operand& self, uint32_t axes, const Operand& out) {
  return reduce(SumOfSquares{{false}}, {self}, axes, {out});
}

Work mean_square_along(const Operand& self, uint32_t axes, const Operand& out) {
  return reduce(SumOfSquares{{true}}, {self}, axes, {out});
}

}  // namespace foothill
