#pragma once

#include <cstddef>
#include <cstring>

namespace foothill {

// For a value of at least 0 and a positive divisor. Cannot overflow.
template <class T>
constexpr T ceil_div(T value, T divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <class T>
constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

// Tensor data may have any alignment, so single elements go through these two.
template <class T>
T load_unaligned(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
void store_unaligned(T value, std::byte* to) {
  std::memcpy(to, &value, sizeof(T));
}

}  // namespace foothill
