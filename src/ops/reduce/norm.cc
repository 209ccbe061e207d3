// Vector norms. Each range of p has a reducer that neither overflows nor underflows on the way to a
// result that fits.
#include <bit>
#include <cmath>
#include <limits>

#include "loops/complex.h"
#include "loops/promotion.h"
#include "loops/reduce/float_sum.h"
#include "loops/reduce/reduced_shape.h"
#include "loops/reduce/reduction.h"
#include "loops/scalars.h"
#include "loops/variants.h"
#include "ops/reduce/best_elements.h"
#include "ops/reduce/plans.h"

namespace foothill {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargest = std::numeric_limits<double>::max();

constexpr double kNanosecondsPerPower = 15;

// Up to this |p|, the power of any element is far from both ends of a double's range.
double largest_safe_power(aclDataType dtype) { return real_type(dtype) == ACL_DOUBLE ? 0.9 : 6; }

template <class T>
struct NormOf {
  using In = std::tuple<T>;
  using Out = std::tuple<double>;
};

// For p of 1 or 2, and a type that FLOAT holds.
struct NormOfFloats : FloatSum {
  bool takes_root;

  Out finish(State total, int64_t /*count*/) const { return takes_root ? std::sqrt(total) : total; }
};

// For p of 2. Huge and tiny values are scaled by a power of two and summed apart from the rest.
template <class T>
struct Euclidean : NormOf<T> {
  static constexpr double kHuge = 0x1p450;
  static constexpr double kScale = 0x1p600;

  struct State {
    double tiny = 0;
    double middling = 0;
    double huge = 0;
  };

  static double square(double value) { return value * value; }

  State identity() const { return {}; }
  State of(double value) const {
    if (std::abs(value) > kHuge) return {.huge = square(value / kScale)};
    if (std::abs(value) < 1 / kHuge) return {.tiny = square(value * kScale)};
    return {.middling = square(value)};
  }
  State of(Complex128 value) const {
    // Such a number has an infinite magnitude even if its other part is NaN.
    if (std::isinf(value.real()) || std::isinf(value.imag())) return of(kInfinity);
    return merge(of(value.real()), of(value.imag()));
  }
  State merge(State a, State b) const {
    return {a.tiny + b.tiny, a.middling + b.middling, a.huge + b.huge};
  }
  std::tuple<double> finish(State sums, int64_t /*count*/) const {
    if (sums.huge > 0) return std::sqrt(sums.huge + sums.middling / kScale / kScale) * kScale;
    if (sums.middling == 0) return std::sqrt(sums.tiny) / kScale;
    return std::sqrt(sums.middling + sums.tiny / kScale / kScale);
  }
};

// For p of 1, and for |p| up to largest_safe_power.
template <class T>
struct PowerSum : NormOf<T> {
  using State = double;

  double p;

  State identity() const { return 0; }
  State of(T value) const {
    if (p == 0) return value != T() ? 1 : 0;
    const double magnitude = std::abs(value);
    if (p == 1) return magnitude;
    // A complex number of finite parts can have a magnitude that no double holds.
    if (std::isinf(magnitude)) return std::pow(std::abs(value / 2.0), p) * std::exp2(p);
    return std::pow(magnitude, p);
  }
  State merge(State earlier, State later) const { return earlier + later; }
  std::tuple<double> finish(State total, int64_t /*count*/) const {
    return p == 0 || p == 1 ? total : std::pow(total, 1 / p);
  }
};

// For infinite p and complex elements: the greatest magnitude, or the least. Magnitudes are
// compared by their bits, which puts NaN above infinity.
struct Extreme : NormOf<Complex128> {
  using State = uint64_t;

  double p;

  // For the least, this reverses the order of the numbers, and leaves NaN above them all. It is its
  // own inverse.
  uint64_t ordered(uint64_t bits) const {
    return p > 0 ? bits : std::bit_cast<uint64_t>(kInfinity) - bits;
  }

  State identity() const { return 0; }
  State of(Complex128 value) const { return ordered(std::bit_cast<uint64_t>(std::abs(value))); }
  State merge(State a, State b) const { return std::max(a, b); }
  std::tuple<double> finish(State extreme, int64_t /*count*/) const {
    return std::bit_cast<double>(ordered(extreme));
  }
};

// For any other p. Magnitudes are divided by the one whose power is greatest, so that no term is
// above 1.
template <class T>
struct ScaledPowerSum : NormOf<T> {
  // It stands for sum * scale^p.
  struct State {
    double scale;
    double sum;
  };

  double p;

  State identity() const { return {p > 0 ? 0 : kInfinity, 0}; }
  // Taking the position makes the loop merge in order, where the scale seldom changes.
  State of(int64_t /*position*/, T value) const {
    const double magnitude = std::abs(value);
    if (std::isinf(magnitude) && p < 0) {
      // Its parts may be finite, and it then still adds to the sum.
      return {kLargest, std::pow(std::abs(value / 2.0) / (kLargest / 2), p)};
    }
    return {magnitude, 1};
  }
  State merge(State a, State b) const {
    if (std::isnan(b.scale) || (p > 0 ? b.scale > a.scale : b.scale < a.scale)) std::swap(a, b);
    const double weight = a.scale == b.scale ? 1 : std::pow(b.scale / a.scale, p);
    return {a.scale, a.sum + b.sum * weight};
  }
  std::tuple<double> finish(State total, int64_t /*count*/) const {
    return total.scale * std::pow(total.sum, 1 / p);
  }
};

template <class T>
Work norm_in(double p, const Operand& self, uint32_t axes, const Operand& out) {
  if (p == 2) return reduce(Euclidean<T>(), {self}, axes, {out});
  if (p == 0 || p == 1) return reduce(PowerSum<T>{{}, p}, {self}, axes, {out});
  return std::abs(p) <= largest_safe_power(self.dtype)
             ? reduce(PowerSum<T>{{}, p}, {self}, axes, {out}, kNanosecondsPerPower)
             : reduce(ScaledPowerSum<T>{{}, p}, {self}, axes, {out}, kNanosecondsPerPower);
}

// `name` is that of the argument `p`. `dtype` is for an output that the caller has left open.
Work norm_along(const Operand& self, const char* name, const Scalar& p, uint32_t axes,
                bool keep_dim, aclDataType dtype, Output result) {
  const auto power = value_of<double>(p);
  if (std::isnan(power)) refuse("{} is nan, but must be a number", name);
  const Operand& out = reduced_output(result, self, axes, keep_dim, real_type(dtype));
  if (self.count() == 0 && out.count() > 0 && (power < 0 || std::isinf(power))) {
    refuse("{} is {}, and that norm of no elements has no value", name, power);
  }
  if (category_of(self.dtype) == Category::kComplex) {
    return std::isinf(power) ? reduce(Extreme{{}, power}, {self}, axes, {out})
                             : norm_in<Complex128>(power, self, axes, out);
  }
  if (std::isinf(power)) {
    return best_values(power > 0 ? Best::kGreatestMagnitude : Best::kLeastMagnitude, self, axes,
                       out);
  }
  if (self.dtype == ACL_DOUBLE || (power != 1 && power != 2)) {
    return norm_in<double>(power, self, axes, out);
  }
  const FloatSum sum(power == 2 ? SumTerm::kSquare : SumTerm::kMagnitude, self.dtype);
  return reduce(NormOfFloats{sum, power == 2}, {self}, axes, {out},
                FloatSum::kNanosecondsPerElement);
}

}  // namespace

Work plan_norm(const Operand& self, const Scalar& p, const IntArray& dims, bool keep_dim,
               Output out) {
  return norm_along(self, "p", p, reduced_axes(self, dims), keep_dim, self.dtype, out);
}

Work plan_linalg_vector_norm(const Operand& self, const Scalar& ord, const IntArray& dims,
                             bool keep_dims, aclDataType dtype, Output result) {
  Work work = norm_along(self, "ord", ord, reduced_axes(self, dims), keep_dims, dtype, result);
  if (const Operand& out = result.given(); real_type(dtype) != out.dtype) {
    require_dtype_of_out(dtype, out);
  }
  return work;
}

Work plan_foreach_norm(OperandList x, const Scalar& scalar, const OutputList& out) {
  return for_each_member({{"x", x.size()}, {"out", out.size()}}, [&](size_t member) {
    return norm_along(x[member], "scalar", scalar, Axes::kAll, false, x[member].dtype, out[member]);
  });
}

}  // namespace foothill
