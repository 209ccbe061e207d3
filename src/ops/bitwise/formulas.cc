// Operations on bits and on truth values.
#include "loops/elementwise/formula_kernels.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/bitwise/plans.h"

namespace foothill {
namespace {

using OnBits = ComputesIn<uint8_t, int32_t, int64_t>;

struct And : OnBits {
  template <class T>
  T operator()(T x, T y) const {
    return x & y;
  }
};

struct Or : OnBits {
  template <class T>
  T operator()(T x, T y) const {
    return x | y;
  }
};

struct Xor : OnBits {
  template <class T>
  T operator()(T x, T y) const {
    return x ^ y;
  }
};

struct Not : OnBits {
  template <class T>
  T operator()(T x) const {
    return ~x;
  }
};

// A narrower result wraps, which drops the bits that were shifted out of it.
struct LeftShift : ComputesIn<int64_t> {
  template <class T>
  T operator()(T x, T count) const {
    return count < 0 || count > 63 ? 0 : static_cast<T>(static_cast<uint64_t>(x) << count);
  }
};

struct RightShift : ComputesIn<int64_t> {
  template <class T>
  T operator()(T x, T count) const {
    return x >> (count < 0 || count > 63 ? 63 : count);
  }
};

using OnTruths = ComputesIn<uint8_t, int64_t, float, double, Complex128>;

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
