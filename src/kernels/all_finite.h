#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace foothill {

// It has no early exit, so that the compiler can vectorise it.
template <class T>
bool all_finite(const T* values, int64_t count) {
  int others = 0;
  for (int64_t i = 0; i < count; ++i) {
    others |= std::abs(values[i]) <= std::numeric_limits<T>::max() ? 0 : 1;
  }
  return others == 0;
}

}  // namespace foothill
