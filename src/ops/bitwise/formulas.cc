// Operations on bits and on truth values.
#include <limits>

#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/bitwise/plans.h"

namespace foothill {
namespace {

template <class... More>
using OnBitsAnd = ComputesIn<uint8_t, int32_t, int64_t, More...>;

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

// A narrower result wraps, which drops the bits that were shifted out of it.
struct LeftShift : ComputesIn<int32_t, int64_t> {
  template <class T>
  T operator()(T x, T count) const {
    constexpr T kMost = std::numeric_limits<T>::digits;
    const auto shifted = static_cast<std::make_unsigned_t<T>>(x) << (count & kMost);
    return count < 0 || count > kMost ? 0 : static_cast<T>(shifted);
  }
};

struct RightShift : ComputesIn<int32_t, int64_t> {
  template <class T>
  T operator()(T x, T count) const {
    constexpr T kMost = std::numeric_limits<T>::digits;
    return x >> (count < 0 || count > kMost ? kMost : count);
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
