// What kernels use in place of the standard library, and small helpers for sizes.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "ascendc/language/constants.h"
#include "ascendc/language/float16_limits.h"
#include "ascendc/language/repeats.h"
#include "ascendc/language/scalars.h"

using float32_t = float;
using float16_t = half;

namespace AscendC::Std {

// NOLINTBEGIN(misc-unused-using-decls)
using std::abs;
using std::add_const;
using std::add_const_t;
using std::add_pointer;
using std::add_pointer_t;
using std::bool_constant;
using std::conditional;
using std::conditional_t;
using std::conjunction;
using std::conjunction_v;
using std::decay;
using std::decay_t;
using std::declval;
using std::disjunction;
using std::disjunction_v;
using std::enable_if;
using std::enable_if_t;
using std::false_type;
using std::forward;
using std::forward_as_tuple;
using std::get;
using std::index_sequence;
using std::integer_sequence;
using std::integral_constant;
using std::is_array;
using std::is_array_v;
using std::is_base_of;
using std::is_base_of_v;
using std::is_const;
using std::is_const_v;
using std::is_convertible;
using std::is_convertible_v;
using std::is_integral;
using std::is_integral_v;
using std::is_pointer;
using std::is_pointer_v;
using std::is_reference;
using std::is_reference_v;
using std::is_same;
using std::is_same_v;
using std::is_signed;
using std::is_signed_v;
using std::is_unsigned;
using std::is_unsigned_v;
using std::is_void;
using std::is_void_v;
using std::make_index_sequence;
using std::make_integer_sequence;
using std::make_tuple;
using std::move;
using std::negation;
using std::negation_v;
using std::remove_const;
using std::remove_const_t;
using std::remove_cv;
using std::remove_cv_t;
using std::remove_pointer;
using std::remove_pointer_t;
using std::remove_reference;
using std::remove_reference_t;
using std::remove_volatile;
using std::remove_volatile_t;
using std::sqrt;
using std::tie;
using std::true_type;
using std::tuple;
using std::tuple_element;
using std::tuple_element_t;
using std::tuple_size;
using std::tuple_size_v;
using std::void_t;
// NOLINTEND(misc-unused-using-decls)

template <class A, class B>
using IsSame = is_same<A, B>;

template <size_t value>
using Int = integral_constant<size_t, value>;

template <class T>
using remove_cvref = remove_cv<remove_reference_t<T>>;
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class T, class... Choices>
using is_one_of = disjunction<is_same<T, Choices>...>;
template <class T, class... Choices>
inline constexpr bool is_one_of_v = is_one_of<T, Choices...>::value;

template <class T>
using is_floating_point = is_one_of<remove_cv_t<T>, half, bfloat16_t, float, double>;
template <class T>
inline constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <class T>
struct is_tuple : false_type {};
template <class... Members>
struct is_tuple<tuple<Members...>> : true_type {};
template <class T>
inline constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;

template <class A, class B>
constexpr std::common_type_t<A, B> min(A a, B b) {
  const std::common_type_t<A, B> first = a;
  const std::common_type_t<A, B> second = b;
  return second < first ? second : first;
}
template <class A, class B>
constexpr std::common_type_t<A, B> max(A a, B b) {
  const std::common_type_t<A, B> first = a;
  const std::common_type_t<A, B> second = b;
  return first < second ? second : first;
}

template <class A, class B>
constexpr auto ceil_division(A value, B divisor) {
  return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}
template <class A, class B>
constexpr auto ceil_align(A value, B multiple) {
  return ceil_division(value, multiple) * multiple;
}

}  // namespace AscendC::Std

// Authors define these names too, also at global scope for use inside namespace AscendC. Declared
// apart, ours hide none of theirs, and theirs are the better match.
namespace foothill::size_helpers {

// A program that has one of them as a macro brings its own.
#if !defined(CeilDivision) && !defined(CeilDiv) && !defined(ConstCeil) && !defined(CeilAlign) && \
    !defined(FloorDiv) && !defined(FloorAlign) && !defined(AlignDown)
#define FOOTHILL_HELPERS(Result, Signed)                                           \
  constexpr Signed CeilDivision(fhk::Dividend<Result> value, fhk::Whole divisor) { \
    return AscendC::Std::ceil_division(value.value, divisor.value);                \
  }                                                                                \
  constexpr Result CeilDiv(fhk::Dividend<Result> value, fhk::Whole divisor) {      \
    return AscendC::DivCeil(value, divisor);                                       \
  }                                                                                \
  constexpr Result ConstCeil(fhk::Dividend<Result> value, fhk::Whole divisor) {    \
    return AscendC::DivCeil(value, divisor);                                       \
  }                                                                                \
  constexpr Result CeilAlign(fhk::Dividend<Result> value, fhk::Whole multiple) {   \
    return AscendC::AlignUp(value, multiple);                                      \
  }                                                                                \
  constexpr Result FloorDiv(fhk::Dividend<Result> value, fhk::Whole divisor) {     \
    return divisor.value == 0 ? 0 : value.value / divisor.value;                   \
  }                                                                                \
  constexpr Result FloorAlign(fhk::Dividend<Result> value, fhk::Whole multiple) {  \
    return FloorDiv(value, multiple) * multiple.value;                             \
  }                                                                                \
  constexpr Result AlignDown(fhk::Dividend<Result> value, fhk::Whole multiple) {   \
    return FloorAlign(value, multiple);                                            \
  }
FOOTHILL_HELPERS(uint32_t, int32_t)
FOOTHILL_HELPERS(int64_t, int64_t)
FOOTHILL_HELPERS(uint64_t, uint64_t)
#undef FOOTHILL_HELPERS
#endif

}  // namespace foothill::size_helpers

namespace AscendC {

using namespace foothill::size_helpers;

using ::float16_t;
using ::float32_t;

template <class T>
using PrimT = T;

template <class A, class B>
inline constexpr bool IsSameTypeV = std::is_same_v<A, B>;

template <class T, class... Choices>
constexpr bool SupportType() {
  return Std::is_one_of_v<T, Choices...>;
}
template <class T, size_t... sizes>
constexpr bool SupportBytes() {
  return ((sizeof(T) == sizes) || ...);
}

template <class T>
struct NumericLimits {
  static constexpr T Max() { return std::numeric_limits<T>::max(); }
  static constexpr T Lowest() { return std::numeric_limits<T>::lowest(); }
  static constexpr T Min() { return std::numeric_limits<T>::min(); }
  static constexpr T DeNormMin() { return std::numeric_limits<T>::denorm_min(); }
  static constexpr T Infinity() { return std::numeric_limits<T>::infinity(); }
  static constexpr T NegativeInfinity() { return -std::numeric_limits<T>::infinity(); }
  static constexpr T QuietNaN() { return std::numeric_limits<T>::quiet_NaN(); }
};

// Where this block's part starts, if each block has `count` elements.
template <class T>
FOOTHILL_INLINE uint8_t* ParamOffset(uint8_t* address, fhk::Whole count) {
  return address + fhk::query(fhk::Query::kBlockIndex) * count.value * sizeof(T);
}

struct AscendCUtils {
  static constexpr int32_t GetBitSize(fhk::Whole bytes) { return bytes.value * 8; }
  static constexpr int32_t GetC0Size() { return ONE_BLK_SIZE; }
  static constexpr int32_t GetC0Count(fhk::Whole bytes) { return ONE_BLK_SIZE / bytes.value; }
  static constexpr int32_t GetDefaultBlockNum() { return ONE_REPEAT_BYTE_SIZE / ONE_BLK_SIZE; }

  template <class T>
  FOOTHILL_INLINE static void SetMask(fhk::Whole lanes) {
    SetVectorMask<T>(lanes);
  }
  template <class T>
  FOOTHILL_INLINE static void SetMask(fhk::Whole high, fhk::Whole low) {
    SetVectorMask<T>(high, low);
  }
  FOOTHILL_INLINE static void ResetMask() { AscendC::ResetMask(); }
};

}  // namespace AscendC
