// Operations on bits and on truth values.
#include <type_traits>

#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/bitwise/plans.h"

namespace foothill {

// Only this family computes in 16 bits.
template <>
inline constexpr aclDataType kDTypeOf<int16_t> = ACL_INT16;

namespace {

template <class... More>
using OnBitsAnd = ComputesIn<uint8_t, int8_t, int16_t, int32_t, int64_t, More...>;

struct And : OnBitsAnd<bool> {
  template <class T>
  T operator()(T x, T y) const {
    return x & y;
  }
};

struct Or : OnBitsAnd<bool> {
  template <class T>
  T operator()(T x, T y) const {
    return x | y;
  }
};

struct Xor : OnBitsAnd<bool> {
  template <class T>
  T operator()(T x, T y) const {
    return x ^ y;
  }
};

struct Not : OnBitsAnd<> {
  template <class T>
  T operator()(T x) const {
    return ~x;
  }
};

// Applies `shift` for a count below T's width. Few processors can shift narrow lanes by counts of
// their own, so there each bit of the count has a step.
template <class T, int kStep = 4 * sizeof(T), class Shift>
T shifted(T x, T count, Shift shift) {
  if constexpr (sizeof(T) >= 4) {
    return shift(x, count);
  } else if constexpr (kStep == 0) {
    return x;
  } else {
    // GCC would make branches of a selection.
    const T is_set = -T{static_cast<T>(count & kStep) != 0};
    return shifted<T, kStep / 2>(x ^ ((x ^ shift(x, kStep)) & is_set), count, shift);
  }
}

template <class T>
constexpr T kLongestShift = 8 * sizeof(T) - 1;

// A narrower result wraps, which drops the bits that were shifted out of it.
struct LeftShift : OnBitsAnd<> {
  template <class T>
  T operator()(T x, T count) const {
    const T within = count & kLongestShift<T>;
    return shifted<T>(count == within ? x : 0, within,
                      [](T bits, T by) -> T { return bits << by; });
  }
};

struct RightShift : OnBitsAnd<> {
  template <class T>
  T operator()(T x, T count) const {
    const T within = count & kLongestShift<T>;
    const T sign = std::is_signed_v<T> ? x >> kLongestShift<T> : 0;
    return shifted<T>(count == within ? x : sign, within,
                      [](T bits, T by) -> T { return bits >> by; });
  }
};

using OnTruths = ComputesIn<uint8_t, bool, int64_t, float, double, Complex128>;

struct LogicalAnd : OnTruths {
  template <class T>
  bool operator()(T x, T y) const {
    return x != T{0} && y != T{0};
  }
};

struct LogicalOr : OnTruths {
  template <class T>
  bool operator()(T x, T y) const {
    return x != T{0} || y != T{0};
  }
};

struct LogicalXor : OnTruths {
  template <class T>
  bool operator()(T x, T y) const {
    return (x != T{0}) != (y != T{0});
  }
};

struct LogicalNot : OnTruths {
  template <class T>
  bool operator()(T x) const {
    return x == T{0};
  }
};

template <class F>
Work map_integers(const Operand& self, const Input& other, Output out) {
  if (category_of(other.dtype()) < Category::kFloat) return map<F>({self, other}, {out});
  require_whole("other", other.scalar(), self.dtype);
  return map<F>({self, converted(other.scalar(), ACL_INT64)}, {out});
}

}  // namespace

Work plan_bitwise_and_tensor(const Operand& self, const Input& other, Output out) {
  return map_integers<And>(self, other, out);
}

Work plan_bitwise_or_tensor(const Operand& self, const Input& other, Output out) {
  return map_integers<Or>(self, other, out);
}

Work plan_bitwise_xor_tensor(const Operand& self, const Input& other, Output out) {
  return map_integers<Xor>(self, other, out);
}

Work plan_left_shift(const Operand& self, const Input& other, Output out) {
  return map_integers<LeftShift>(self, other, out);
}

Work plan_bitwise_not(const Operand& self, Output out) {
  return self.dtype == ACL_BOOL ? map<LogicalNot>({self}, {out}) : map<Not>({self}, {out});
}

}  // namespace foothill

#include "ops/bitwise/formula_plans.h"
