// Helpers for the scalar unit.
#pragma once

#include <cmath>

#include "ascendc/language/simulator.h"

namespace foothill::kernel {

// The first parameter of a helper whose result is a Result: as wide as the argument, from 32 bits
// up. It takes a conversion, so that an author's own function of the same name wins.
template <class Result>
struct Dividend {
  template <class Number>
  using ResultFor =
      std::conditional_t<sizeof(Number) < 8, uint32_t,
                         std::conditional_t<std::is_signed_v<Number>, int64_t, uint64_t>>;

  template <class Number, class = std::enable_if_t<std::is_same_v<ResultFor<Number>, Result> &&
                                                   std::is_constructible_v<Whole, Number>>>
  constexpr Dividend(Number number) : value(Whole(number).value) {}

  int64_t value;
};

}  // namespace foothill::kernel

namespace AscendC {

#define FOOTHILL_HELPERS(Result)                                                       \
  constexpr Result DivCeil(fhk::Dividend<Result> value, fhk::Whole divisor) {          \
    return divisor.value == 0 ? 0 : (value.value + divisor.value - 1) / divisor.value; \
  }                                                                                    \
  constexpr Result Ceil(fhk::Dividend<Result> value, fhk::Whole divisor) {             \
    return DivCeil(value, divisor);                                                    \
  }                                                                                    \
  constexpr Result AlignUp(fhk::Dividend<Result> value, fhk::Whole multiple) {         \
    return DivCeil(value, multiple) * multiple.value;                                  \
  }
FOOTHILL_HELPERS(uint32_t)
FOOTHILL_HELPERS(int64_t)
FOOTHILL_HELPERS(uint64_t)
#undef FOOTHILL_HELPERS

template <class From, class To, RoundMode mode>
FOOTHILL_INLINE To ScalarCast(fhk::Scalar<From> value) {
  const uint64_t bits =
      fhk::cast_scalar(fhk::kElementOf<To>, fhk::kElementOf<From>, value.bits(), mode);
  To result;
  __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof(To));
  return result;
}

template <class A, class B>
using IsSameType = std::is_same<A, B>;

template <bool condition, class IfTrue, class IfFalse>
using Conditional = std::conditional<condition, IfTrue, IfFalse>;

}  // namespace AscendC

// The device's compiler has these built in. The empty pack lets std's, or an author's, win.
template <class A, class B, class... None,
          class = std::enable_if_t<std::is_convertible_v<A, float>>>
constexpr std::common_type_t<A, B> min(A a, B b, None... /*none*/) {
  using Common = std::common_type_t<A, B>;
  static_assert(sizeof...(None) == 0);
  return static_cast<Common>(b) < static_cast<Common>(a) ? b : a;
}

template <class A, class B, class... None,
          class = std::enable_if_t<std::is_convertible_v<A, float>>>
constexpr std::common_type_t<A, B> max(A a, B b, None... /*none*/) {
  using Common = std::common_type_t<A, B>;
  static_assert(sizeof...(None) == 0);
  return static_cast<Common>(a) < static_cast<Common>(b) ? b : a;
}

// C's abs, which is all that <cmath> need put outside std, would truncate a float.
using std::abs;   // NOLINT(misc-unused-using-decls)
using std::sqrt;  // NOLINT(misc-unused-using-decls)
