// The rows of the mathematical routines.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "ascendc/calls/formulas.h"

namespace AscendC::foothill_rows {
namespace {

constexpr Accepted kProbablyAnyReal = unconfirmed({kHalf, kBfloat16, kFloat});

template <class Number>
Number logistic(Number x) {
  return 1 / (1 + std::exp(-x));
}

// The approximation by tanh.
double gelu_of(double x) {
  return x * logistic(2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x));
}

// The approximation of erf by a parabola.
double gelu_by_parabola(double x) {
  const double gap = std::min(std::abs(0.7071 * x), 1.769) - 1.769;
  return x * (std::copysign(0.5 - 0.1444 * gap * gap, x) + 0.5);
}

// std::lgamma writes a global variable, and launches run on several threads.
double log_gamma_of(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

// The asymptotic series is within 1e-10 from 10 up. Smaller values recur to there.
double digamma_of(double x) {
  if (x == 0) return -1 / x;
  if (x < 0) {
    if (x == std::floor(x)) return std::numeric_limits<double>::quiet_NaN();
    return digamma_of(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * (x - std::floor(x)));
  }
  if (x < 10) return digamma_of(x + 1) - 1 / x;
  const double s = 1 / (x * x);
  return std::log(x) - 0.5 / x - s * (1.0 / 12 - s * (1.0 / 120 - s / 252));
}

// It wraps. A negative exponent gives the quotient, truncated.
uint64_t whole_power(uint64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != ~uint64_t{0}) return 0;
  uint64_t result = 1;
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits >>= 1, base *= base) {
    if (bits % 2 != 0) result *= base;
  }
  return result;
}

}  // namespace

// A routine of one real x.
#define FOOTHILL_REAL_ROW(Name, expression) \
  FOOTHILL_ROW(Name, PIPE_V, kProbablyReal, of_reals([](float x) { return expression; }))

FOOTHILL_REAL_ROW(Sin, std::sin(x));
FOOTHILL_REAL_ROW(Cos, std::cos(x));
FOOTHILL_REAL_ROW(Tan, std::tan(x));
FOOTHILL_REAL_ROW(Asin, std::asin(x));
FOOTHILL_REAL_ROW(Acos, std::acos(x));
FOOTHILL_REAL_ROW(Atan, std::atan(x));
FOOTHILL_REAL_ROW(Sinh, std::sinh(x));
FOOTHILL_REAL_ROW(Cosh, std::cosh(x));
FOOTHILL_REAL_ROW(Tanh, std::tanh(x));
FOOTHILL_REAL_ROW(Asinh, std::asinh(x));
FOOTHILL_REAL_ROW(Acosh, std::acosh(x));
FOOTHILL_REAL_ROW(Atanh, std::atanh(x));
FOOTHILL_REAL_ROW(Log, std::log(x));
FOOTHILL_REAL_ROW(Log2, std::log2(x));
FOOTHILL_REAL_ROW(Log10, std::log10(x));
FOOTHILL_REAL_ROW(Erf, std::erf(x));
FOOTHILL_REAL_ROW(Erfc, std::erfc(x));
FOOTHILL_REAL_ROW(Lgamma, log_gamma_of(x));
FOOTHILL_REAL_ROW(Digamma, digamma_of(x));
FOOTHILL_REAL_ROW(Floor, std::floor(x));
FOOTHILL_REAL_ROW(Ceil, std::ceil(x));
FOOTHILL_REAL_ROW(Trunc, std::trunc(x));
FOOTHILL_REAL_ROW(Round, std::nearbyint(x));
FOOTHILL_REAL_ROW(Rint, std::nearbyint(x));
FOOTHILL_REAL_ROW(Frac, x - std::trunc(x));
FOOTHILL_REAL_ROW(Sign, x > 0 ? 1 : x < 0 ? -1 : 0);
FOOTHILL_REAL_ROW(Sigmoid, logistic(x));
FOOTHILL_REAL_ROW(Silu, x* logistic<double>(x));
FOOTHILL_REAL_ROW(Gelu, gelu_of(x));
FOOTHILL_REAL_ROW(FasterGelu, x* logistic(1.702 * x));
FOOTHILL_REAL_ROW(FasterGeluV2, gelu_by_parabola(x));

#undef FOOTHILL_REAL_ROW

FOOTHILL_ROW(Power, PIPE_V, unconfirmed({kInt32, kHalf, kFloat}, {kBfloat16}),
             of_numbers([](float x, float y) { return std::pow(x, y); },
                        [](int64_t x, int64_t y) { return whole_power(x, y); }));
FOOTHILL_ROW(Fmod, PIPE_V, kProbablyReal,
             of_reals([](float x, float y) { return std::fmod(x, y); }));
FOOTHILL_ROW(Hypot, PIPE_V, kProbablyAnyReal,
             of_reals([](float x, float y) { return std::hypot(x, y); }));
FOOTHILL_ROW(Xor, PIPE_V, unconfirmed({kInt16, kUint16}), of_bits(std::bit_xor()));

FOOTHILL_ROW(ClampMax, PIPE_V, kProbablyReal,
             of_numbers([](auto x, auto high) { return smaller(x, high); }));
FOOTHILL_ROW(ClampMin, PIPE_V, kProbablyReal,
             of_numbers([](auto x, auto low) { return larger(x, low); }));
FOOTHILL_ROW(Clamp, PIPE_V, kProbablyReal,
             of_numbers([](auto x, auto low, auto high) { return smaller(larger(x, low), high); }));

FOOTHILL_ROW(Swish, PIPE_V, kProbablyReal,
             of_reals([](double x, double beta) { return x * logistic(beta * x); }));
FOOTHILL_ROW(GeGLU, PIPE_V, kProbablyReal,
             of_reals([](float x, float gate) { return x * gelu_of(gate); }));
FOOTHILL_ROW(ReGlu, PIPE_V, kProbablyAnyReal,
             of_reals([](float x, float gate) { return x * larger(gate, 0.0F); }));
FOOTHILL_ROW(SwiGLU, PIPE_V, kProbablyReal, of_reals([](float x, float gate, float beta) {
               return x * gate / (1 + std::exp(-beta * gate));
             }));

}  // namespace AscendC::foothill_rows
