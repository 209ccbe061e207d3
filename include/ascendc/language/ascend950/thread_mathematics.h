// The mathematics of SIMT threads, on scalars. It is as accurate as the C library's.
#pragma once

#include "ascendc/language/scalars.h"

namespace foothill::kernel {

// Keeps a function of scalars apart from the call on tensors that has its name.
template <class T>
using IfScalar = std::enable_if_t<std::is_convertible_v<T, float>, T>;

// half and bfloat16_t are computed in float.
template <class T>
using Computed = std::conditional_t<std::is_arithmetic_v<T>, T, float>;

template <class T>
constexpr uint64_t unsigned_bits(T value) {
  return static_cast<std::make_unsigned_t<T>>(value);
}

}  // namespace foothill::kernel

namespace AscendC::Simt {

#define FOOTHILL_OF_ONE(Name, formula)             \
  template <class T>                               \
  FOOTHILL_INLINE fhk::IfScalar<T> Name(T value) { \
    const fhk::Computed<T> x = value;              \
    return static_cast<T>(formula);                \
  }
#define FOOTHILL_OF_TWO(Name, formula)                                    \
  template <class T>                                                      \
  FOOTHILL_INLINE fhk::IfScalar<T> Name(T first, fhk::Scalar<T> second) { \
    const fhk::Computed<T> x = first;                                     \
    const fhk::Computed<T> y = second.value;                              \
    return static_cast<T>(formula);                                       \
  }
#define FOOTHILL_TEST(Name, function)                           \
  template <class T, class = fhk::IfScalar<T>>                  \
  FOOTHILL_INLINE bool Name(T value) {                          \
    return std::function(static_cast<fhk::Computed<T>>(value)); \
  }

FOOTHILL_OF_ONE(Abs, x > 0 ? x : 0 - x)
FOOTHILL_OF_ONE(Floor, std::floor(x))
FOOTHILL_OF_ONE(Ceil, std::ceil(x))
FOOTHILL_OF_ONE(Trunc, std::trunc(x))
FOOTHILL_OF_ONE(Rint, std::nearbyint(x))
FOOTHILL_OF_ONE(Round, std::round(x))
FOOTHILL_OF_ONE(Sqrt, std::sqrt(x))
FOOTHILL_OF_ONE(Rsqrt, 1 / std::sqrt(x))
FOOTHILL_OF_ONE(Cbrt, std::cbrt(x))
FOOTHILL_OF_ONE(Rcbrt, 1 / std::cbrt(x))
FOOTHILL_OF_ONE(Exp, std::exp(x))
FOOTHILL_OF_ONE(Exp2, std::exp2(x))
FOOTHILL_OF_ONE(Exp10, std::pow(10.0, x))
FOOTHILL_OF_ONE(Expm1, std::expm1(x))
FOOTHILL_OF_ONE(Log, std::log(x))
FOOTHILL_OF_ONE(Log2, std::log2(x))
FOOTHILL_OF_ONE(Log10, std::log10(x))
FOOTHILL_OF_ONE(Log1p, std::log1p(x))
FOOTHILL_OF_ONE(Logb, std::logb(x))
FOOTHILL_OF_ONE(Sin, std::sin(x))
FOOTHILL_OF_ONE(Cos, std::cos(x))
FOOTHILL_OF_ONE(Tan, std::tan(x))
FOOTHILL_OF_ONE(Asin, std::asin(x))
FOOTHILL_OF_ONE(Acos, std::acos(x))
FOOTHILL_OF_ONE(Atan, std::atan(x))
FOOTHILL_OF_ONE(Sinh, std::sinh(x))
FOOTHILL_OF_ONE(Cosh, std::cosh(x))
FOOTHILL_OF_ONE(Tanh, std::tanh(x))
FOOTHILL_OF_ONE(Asinh, std::asinh(x))
FOOTHILL_OF_ONE(Acosh, std::acosh(x))
FOOTHILL_OF_ONE(Atanh, std::atanh(x))
FOOTHILL_OF_ONE(Erf, std::erf(x))
FOOTHILL_OF_ONE(Erfc, std::erfc(x))
FOOTHILL_OF_ONE(Tgamma, std::tgamma(x))
FOOTHILL_OF_ONE(Lgamma, std::lgamma(x))

// Like C's, these two give the other value if one is NaN.
FOOTHILL_OF_TWO(Max, x > y || std::isnan(y) ? x : y)
FOOTHILL_OF_TWO(Min, x < y || std::isnan(y) ? x : y)
FOOTHILL_OF_TWO(Pow, std::pow(x, y))
FOOTHILL_OF_TWO(Atan2, std::atan2(x, y))
FOOTHILL_OF_TWO(Hypot, std::hypot(x, y))
FOOTHILL_OF_TWO(Mod, std::fmod(x, y))
FOOTHILL_OF_TWO(Remainder, std::remainder(x, y))
FOOTHILL_OF_TWO(CopySign, std::copysign(x, y))
FOOTHILL_OF_TWO(Fdim, std::fdim(x, y))

FOOTHILL_TEST(IsNan, isnan)
FOOTHILL_TEST(IsInf, isinf)
FOOTHILL_TEST(IsFinite, isfinite)

#undef FOOTHILL_OF_ONE
#undef FOOTHILL_OF_TWO
#undef FOOTHILL_TEST

template <class T>
FOOTHILL_INLINE fhk::IfScalar<T> Fma(T x, fhk::Scalar<T> y, fhk::Scalar<T> z) {
  using Number = fhk::Computed<T>;
  return static_cast<T>(std::fma(Number(x), Number(y.value), Number(z.value)));
}

template <class T>
FOOTHILL_INLINE void Sincos(T x, T& sine, T& cosine) {
  sine = Sin(x);
  cosine = Cos(x);
}

template <class To, class From, RoundMode mode = RoundMode::CAST_RINT>
FOOTHILL_INLINE fhk::IfScalar<To> Cast(From value) {
  return ScalarCast<From, To, mode>(value);
}

// Integers.

template <class T>
constexpr int32_t Popc(T value) {
  return __builtin_popcountll(fhk::unsigned_bits(value));
}

template <class T>
constexpr int32_t Clz(T value) {
  constexpr int32_t kBits = 8 * sizeof(T);
  return value == 0 ? kBits : __builtin_clzll(fhk::unsigned_bits(value)) - (64 - kBits);
}

// The place of the lowest 1, counted from 1. It is 0 if there is none.
template <class T>
constexpr int32_t Ffs(T value) {
  return __builtin_ffsll(static_cast<int64_t>(value));
}

template <class T>
constexpr T Brev(T value) {
  uint64_t reversed = 0;
  for (size_t bit = 0; bit < 8 * sizeof(T); ++bit)
    reversed = reversed << 1 | (fhk::unsigned_bits(value) >> bit & 1);
  return static_cast<T>(reversed);
}

// The high half of the product.
template <class T>
constexpr T MulHi(T x, T y) {
  using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  return static_cast<T>(static_cast<Wide>(x) * y >> 8 * sizeof(T));
}

// Divides by the number that GetUintDivMagicAndShift was given.
template <class T>
constexpr T UintDiv(T dividend, T magic, T shift) {
  static_assert(std::is_unsigned_v<T>);
  return static_cast<T>((static_cast<__uint128_t>(MulHi(dividend, magic)) + dividend) >> shift);
}

}  // namespace AscendC::Simt

namespace AscendC {

template <class T>
FOOTHILL_INLINE void GetUintDivMagicAndShift(T& magic, T& shift, fhk::Scalar<T> divisor) {
  static_assert(std::is_unsigned_v<T>);
  constexpr int kBits = 8 * sizeof(T);
  if (divisor.value == 0) fhk::fail_assertion("GetUintDivMagicAndShift's divisor is not 0");
  shift = kBits - Simt::Clz<T>(divisor.value - 1);
  const __uint128_t excess = (static_cast<__uint128_t>(1) << shift) - divisor.value;
  magic = static_cast<T>((excess << kBits) / divisor.value + 1);
}

}  // namespace AscendC
