// Two to four numbers that a SIMT thread loads or stores at once.
#pragma once

#include "ascendc/language/operands.h"

namespace foothill::kernel {

template <class T, int count>
struct Components;

template <class T>
struct Components<T, 2> {
  T x, y;
};
template <class T>
struct Components<T, 3> {
  T x, y, z;
};
template <class T>
struct Components<T, 4> {
  T x, y, z, w;
};

// The members for volatile objects are templates, so that the type stays trivial to copy.
template <class T, int count>
struct ShortVector : Components<T, count> {
  ShortVector() = default;
  template <class... Numbers, class = std::enable_if_t<sizeof...(Numbers) == count>>
  constexpr ShortVector(Numbers... values) : Components<T, count>{static_cast<T>(values)...} {}
  template <class = void>
  ShortVector(const volatile ShortVector& other)
      : ShortVector(const_cast<const ShortVector&>(other)) {}
  template <class = void>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  void operator=(const ShortVector& other) volatile {
    const_cast<ShortVector&>(*this) = other;
  }
};

}  // namespace foothill::kernel

#define FOOTHILL_VECTOR(name, T, count)           \
  using name = fhk::ShortVector<T, count>;        \
  template <class... Numbers>                     \
  constexpr name make_##name(Numbers... values) { \
    static_assert(sizeof...(Numbers) == count);   \
    return {values...};                           \
  }
#define FOOTHILL_VECTORS(name, T) \
  FOOTHILL_VECTOR(name##2, T, 2) FOOTHILL_VECTOR(name##3, T, 3) FOOTHILL_VECTOR(name##4, T, 4)

FOOTHILL_VECTORS(char, int8_t)
FOOTHILL_VECTORS(uchar, uint8_t)
FOOTHILL_VECTORS(short, int16_t)
FOOTHILL_VECTORS(ushort, uint16_t)
FOOTHILL_VECTORS(int, int32_t)
FOOTHILL_VECTORS(uint, uint32_t)
FOOTHILL_VECTORS(long, int64_t)
FOOTHILL_VECTORS(ulong, uint64_t)
FOOTHILL_VECTORS(float, float)
FOOTHILL_VECTOR(half2, half, 2)
FOOTHILL_VECTOR(bfloat16x2_t, bfloat16_t, 2)

#undef FOOTHILL_VECTOR
#undef FOOTHILL_VECTORS
