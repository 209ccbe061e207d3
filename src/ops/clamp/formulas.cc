// Limiting elements to bounds.
#include <cmath>

#include "loops/elementwise/vector_formula.h"
#include "loops/promotion.h"
#include "loops/scalars.h"
#include "ops/clamp/plans.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/clamp/formulas.cc"
#include <hwy/foreach_target.h>

#include "loops/elementwise/vector_formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// A NaN in the bound or in x gives NaN.
struct ClampMin : QuickOnReals {
  template <class T>
  T operator()(T x, T min) const {
    return select(is_nan(x), x, larger(x, min));
  }
};

struct ClampMax : QuickOnReals {
  template <class T>
  T operator()(T x, T max) const {
    return select(is_nan(x), x, smaller(x, max));
  }
};

struct Clamp : OnReals {
  template <class T>
  T operator()(T x, T min, T max) const {
    // GCC does not vectorise ClampMax of ClampMin.
    const T raised = x <= min ? min : x;
    const T limited = raised >= max ? max : raised;
    return std::isunordered(min, max) ? min + max : limited;
  }
};

// For bounds that are not NaN, and leave x its type.
struct ClampToNumbers : QuickOnReals {
  static constexpr int kAttributes = 2;
  template <class T>
  T operator()(T x, T min, T max) const {
    return select(is_nan(x), x, smaller(larger(x, min), max));
  }
};

// COMPLEX64 is widened, which changes no value.
struct NanToNum : QuickOnFloatsAnd<int64_t, Complex128> {
  static constexpr int kAttributes = 3;
  template <class T>
  T operator()(T x, T nan, T highest, T lowest) const {
    if constexpr (kIsComplex<T>) {
      return {(*this)(x.real(), nan.real(), highest.real(), lowest.real()),
              (*this)(x.imag(), nan.real(), highest.real(), lowest.real())};
    } else {
      return select(
          is_nan(x), nan,
          select(equals(x, kInfinite), highest, select(equals(x, -kInfinite), lowest, x)));
    }
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "ops/clamp/formula_plans.h"

namespace foothill {
namespace {

// -1 if the whole number `bound` is below every value of `dtype`, 1 if above them, and otherwise 0.
int side_of(aclDataType dtype, const Scalar& bound) {
  const bool is_negative = value_of<double>(bound) < 0;
  const Scalar held = converted(bound, dtype);
  const bool fits = value_of<int64_t>(held) == value_of<int64_t>(bound) &&
                    (value_of<double>(held) < 0) == is_negative;
  return fits ? 0 : is_negative ? -1 : 1;
}

// Fails if every result would be a bound that the integer type cannot hold.
void require_range_within(aclDataType dtype, const Scalar* min, const Scalar* max) {
  const int side_of_max = max != nullptr ? side_of(dtype, *max) : 1;
  if (side_of_max < 0) {
    refuse("max is {}, which is below every {}", value_of<int64_t>(*max), name_of(dtype));
  }
  if (side_of_max > 0 && min != nullptr && side_of(dtype, *min) > 0) {
    refuse("min is {}, which is above every {}", static_cast<uint64_t>(value_of<int64_t>(*min)),
           name_of(dtype));
  }
}

}  // namespace

Work plan_clamp(const Operand& self, const Scalar* min, const Scalar* max, Output out) {
  if (min == nullptr && max == nullptr) refuse("min and max are both null, but one must be given");
  Promotion promotion;
  promotion.add(self);
  for (const Scalar* bound : {min, max}) {
    if (bound != nullptr) promotion.add(*bound);
  }
  const aclDataType common = promotion.result();
  if (category_of(common) == Category::kInteger) require_range_within(common, min, max);
  if (max == nullptr)
    return map(FOOTHILL_FORMULA(ClampMin), {self, as_bound("min", *min, common)}, {out});
  if (min == nullptr)
    return map(FOOTHILL_FORMULA(ClampMax), {self, as_bound("max", *max, common)}, {out});
  const bool is_plain =
      common == self.dtype && !std::isunordered(value_of<double>(*min), value_of<double>(*max));
  return map(is_plain ? FOOTHILL_FORMULA(ClampToNumbers) : FOOTHILL_FORMULA(Clamp),
             {self, as_bound("min", *min, common), as_bound("max", *max, common)}, {out});
}

Work plan_clamp_min(const Operand& self, const Scalar& min, Output out) {
  return plan_clamp(self, &min, nullptr, out);
}

Work plan_clamp_max(const Operand& self, const Scalar& max, Output out) {
  return plan_clamp(self, nullptr, &max, out);
}

Work plan_clamp_tensor(const Operand& self, const Operand* min, const Operand* max, Output out) {
  if (min == nullptr && max == nullptr) refuse("min and max are both null, but one must be given");
  if (max == nullptr) return map(FOOTHILL_FORMULA(ClampMin), {self, *min}, {out});
  if (min == nullptr) return map(FOOTHILL_FORMULA(ClampMax), {self, *max}, {out});
  return map(FOOTHILL_FORMULA(Clamp), {self, *min, *max}, {out});
}

Work plan_hardtanh(const Operand& self, const Scalar& min, const Scalar& max, Output out) {
  // Unlike those of Clamp, these bounds do not promote integers.
  const auto own = [&](const char* name, const Scalar& bound) {
    const bool is_whole = category_of(self.dtype) < Category::kFloat;
    return is_whole ? converted(as_bound(name, bound, self.dtype), ACL_INT64) : bound;
  };
  const Scalar low = own("min", min);
  const Scalar high = own("max", max);
  return plan_clamp(self, &low, &high, out);
}

}  // namespace foothill
#endif
