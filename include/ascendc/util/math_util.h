// Rounded division. A divisor of 0 leaves the value as it is.
#pragma once

#include <type_traits>

namespace Ops::Base {

template <class T, class U>
constexpr std::common_type_t<T, U> FloorDiv(T value, U divisor) {
  if (divisor == 0) return value;
  const bool truncated_upward = value % divisor != 0 && (value > 0) != (divisor > 0);
  return value / divisor - (truncated_upward ? 1 : 0);
}

template <class T, class U>
constexpr std::common_type_t<T, U> CeilDiv(T value, U divisor) {
  if (divisor == 0) return value;
  return FloorDiv(value, divisor) + (value % divisor != 0 ? 1 : 0);
}

template <class T, class U>
constexpr std::common_type_t<T, U> FloorAlign(T value, U multiple) {
  return multiple == 0 ? value : FloorDiv(value, multiple) * multiple;
}

template <class T, class U>
constexpr std::common_type_t<T, U> CeilAlign(T value, U multiple) {
  return multiple == 0 ? value : CeilDiv(value, multiple) * multiple;
}

}  // namespace Ops::Base
