// Powers.
#include <cmath>

#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/arithmetic/plans.h"
#include "ops/math/plans.h"
#include "ops/power/plans.h"

namespace foothill {
namespace {

int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 != 0 ? base : 1) : 0;
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) result *= base;
  }
  return result;
}

template <class T>
T power(T base, T exponent) {
  return exponent == T{0} ? T{1} : std::pow(base, exponent);
}

// COMPLEX64 is computed in COMPLEX128, since the rounding of a logarithm grows with the exponent.
struct Pow : ComputesIn<int64_t, float, double, Complex128> {
  static constexpr double kNanoseconds = 10;
  template <class T>
  T operator()(T base, T exponent) const {
    return power(base, exponent);
  }
};

struct Square : ComputesIn<float, double, Complex128> {
  template <class T>
  T operator()(T x) const {
    return x * x;
  }
};

struct Cube : ComputesIn<float, double, Complex128> {
  template <class T>
  T operator()(T x) const {
    return x * x * x;
  }
};

struct InverseSquare : ComputesIn<float, double, Complex128> {
  template <class T>
  T operator()(T x) const {
    return T{1} / (x * x);
  }
};

}  // namespace

Work plan_pow_tensor_scalar(const Operand& self, const Scalar& exponent, Output out) {
  const aclDataType common = promoted(std::array<Input, 2>{self, exponent});
  const auto real = value_of<double>(exponent);
  if (category_of(common) < Category::kFloat) {
    if (real < 0) refuse("exponent is {}, but a power of integers needs at least 0", real);
  } else if (common == self.dtype && category_of(exponent.dtype) != Category::kComplex) {
    // Norms, GELU and their gradients use these, and a general power is many times slower.
    if (real == 1) return plan_mul(self, scalar_of(int64_t{1}), out);
    if (real == 2) return map<Square>({self}, {out});
    if (real == 3) return map<Cube>({self}, {out});
    if (real == 0.5) return plan_sqrt(self, out);
    if (real == -0.5) return plan_rsqrt(self, out);
    if (real == -1) return plan_reciprocal(self, out);
    if (real == -2) return map<InverseSquare>({self}, {out});
  }
  return map<Pow>({self, exponent}, {out});
}

}  // namespace foothill

#include "ops/power/formula_plans.h"
