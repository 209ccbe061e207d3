#include "loops/reduce/sums.h"

#include "loops/promotion.h"
#include "loops/reduce/float_sum.h"
#include "loops/reduce/reduction.h"
#include "loops/reduce/totals.h"

namespace foothill {
namespace {

struct SumOfFloats : FloatSum {
  bool is_mean;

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
  Out finish(State total, [[maybe_unused]] int64_t count) const {
    if constexpr (!std::is_integral_v<T>) {
      if (is_mean) return total.mean(static_cast<double>(count));
    }
    return total.sum();
  }
};

struct SumOfSquares : Sum<double> {
  State of(double value) const { return State::of_product(value, value); }
};

Work sum_or_mean(bool is_mean, const Operand& self, uint32_t axes, const Operand& out) {
  const Category category = category_of(out.dtype);
  if (category == Category::kComplex) return reduce(Sum<Complex128>{is_mean}, {self}, axes, {out});
  if (category < Category::kFloat && !is_mean) {
    return reduce(Sum<int64_t>{false}, {self}, axes, {out});
  }
  if (computing_type(self.dtype) != ACL_FLOAT) {
    return reduce(Sum<double>{is_mean}, {self}, axes, {out});
  }
  return reduce(SumOfFloats{FloatSum(SumTerm::kValue), is_mean}, {self}, axes, {out},
                FloatSum::kNanosecondsPerElement);
}

}  // namespace

Work sum_along(const Operand& self, uint32_t axes, const Operand& out) {
  return sum_or_mean(false, self, axes, out);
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
