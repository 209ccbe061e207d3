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

struct SumOfIntegers : Sum<int64_t> {
  void add(const ReductionTile& tile, State* totals) const {
    const int64_t columns = tile.columns;
    for (int64_t row = 0; row < tile.rows; ++row) {
      const auto* terms = tile.row<int64_t>(0, row);
      if (tile.keeps_columns) {
        for (int64_t i = 0; i < columns; ++i) totals[i] = totals[i] + State::of(terms[i]);
        continue;
      }
      // Several partial sums do not wait for each other.
      std::array<uint64_t, 8> parts{};
      int64_t i = 0;
      for (; i + std::ssize(parts) <= columns; i += std::ssize(parts)) {
        for (size_t part = 0; part < parts.size(); ++part) parts[part] += terms[i + part];
      }
      for (; i < columns; ++i) totals[row].bits += terms[i];
      for (const uint64_t part : parts) totals[row].bits += part;
    }
  }
};

struct SumOfSquares : Sum<double> {
  State of(double value) const { return State::of_product(value, value); }
};

Work sum_or_mean(bool is_mean, const Operand& self, uint32_t axes, const Operand& out) {
  const Category category = category_of(out.dtype);
  if (category == Category::kComplex) return reduce(Sum<Complex128>{is_mean}, {self}, axes, {out});
  if (category < Category::kFloat && !is_mean) {
    constexpr double kNanosecondsPerInteger = 0.15;
    return reduce(SumOfIntegers{{false}}, {self}, axes, {out}, kNanosecondsPerInteger);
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
