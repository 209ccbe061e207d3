#pragma once

#include <cstdint>
#include <type_traits>

namespace foothill {

// A number in a type whose sums and products wrap around, if it is an integer.
template <class T>
auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<uint64_t>(value);
  } else {
    return value;
  }
}

}  // namespace foothill
