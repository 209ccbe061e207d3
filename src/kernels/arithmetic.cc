// A formula is written for one number, and the compiler vectorises it for each type and target.
#include "kernels/arithmetic.h"

#include <cmath>
#include <type_traits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/arithmetic.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

HWY_INLINE int64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 != 0 ? base : 1) : 0;
  uint64_t result = 1;
  for (uint64_t factor = base; exponent > 0; exponent /= 2, factor *= factor) {
    if (exponent % 2 != 0) result *= factor;
  }
  return static_cast<int64_t>(result);
}

template <class T>
HWY_INLINE T power(T base, T exponent) {
  if constexpr (std::is_integral_v<T>) {
    return integer_power(base, exponent);
  } else {
    return std::pow(base, exponent);
  }
}

template <Arithmetic kFormula, class T>
HWY_INLINE T compute(T x, T y, T a, T b) {
  using enum Arithmetic;
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const auto first = static_cast<Wrapping>(x);
  const auto second = static_cast<Wrapping>(y);
  switch (kFormula) {
    case kAbs:
      return static_cast<T>(std::signbit(x) ? -first : first);
    case kNeg:
      return static_cast<T>(-first);
    case kSign:
      return (x > 0 ? T{1} : T{0}) - (x < 0 ? T{1} : T{0});
    case kClamp: {
      const T raised = std::isnan(x) ? x : (x > a ? x : a);
      return std::isnan(raised) ? raised : (raised < b ? raised : b);
    }
    case kThreshold:
      return x <= a ? b : x;
    case kAdd:
      return static_cast<T>(first + static_cast<Wrapping>(a) * second);
    case kMul:
      return static_cast<T>(first * second);
    case kDiv:
      return x / y;
    case kPow:
      return power(x, y);
    case kPowOfOther:
      return power(y, x);
    case kEqual:
      return x == y ? T{1} : T{0};
    case kGreater:
      return x > y ? T{1} : T{0};
  }
  return x;
}

template <Arithmetic kFormula, class T>
void apply(const Row& given) {
  constexpr size_t kCount = kCacheLineBytes / sizeof(T);
  constexpr int kSecond = kFormula >= Arithmetic::kAdd ? 1 : 0;
  const Row row = given;
  const auto a = row.attributes->get<T>(0);
  const auto b = row.attributes->get<T>(1);
  for (size_t at = 0; at < row.count * sizeof(T); at += kCacheLineBytes) {
    // A whole line is computed before any of it is stored, so the output may be an input.
    T results[kCount];
    for (size_t i = 0; i < kCount; ++i) {
      results[i] = compute<kFormula>(load_unaligned<T>(row.in[0] + at + i * sizeof(T)),
                                     load_unaligned<T>(row.in[kSecond] + at + i * sizeof(T)), a, b);
    }
    for (size_t i = 0; i < kCacheLineBytes; i += sizeof(VBits)) {
      store(load(Bits(), reinterpret_cast<std::byte*>(results) + i), row.out + at + i, row.stream);
    }
  }
}

template <class T, size_t... kFormulas>
RowKernel kernel_in(Arithmetic formula, std::index_sequence<kFormulas...> /*all*/) {
  constexpr RowKernel kAll[] = {apply<static_cast<Arithmetic>(kFormulas), T>...};
  return kAll[static_cast<int>(formula)];
}

RowKernel kernel_for(Arithmetic formula, aclDataType dtype) {
  constexpr auto kAll = std::make_index_sequence<static_cast<int>(Arithmetic::kGreater) + 1>();
  if (dtype == ACL_FLOAT) return kernel_in<float>(formula, kAll);
  return dtype == ACL_DOUBLE ? kernel_in<double>(formula, kAll) : kernel_in<int64_t>(formula, kAll);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

RowKernel arithmetic_kernel(Arithmetic formula, aclDataType dtype) {
  return FOOTHILL_DISPATCH(kernel_for)(formula, dtype);
}

}  // namespace foothill
#endif
