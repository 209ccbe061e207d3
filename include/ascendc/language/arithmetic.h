// Vector calls that work lane by lane. Each has a count form and a repeat form.
#pragma once

#include "ascendc/language/repeats.h"

namespace AscendC {

#define FOOTHILL_UNARY(Name, function, what)                                                      \
  template <class T, bool isSetMask = true>                                                       \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                 \
                            fhk::Whole count) {                                                   \
    fhk::function(#Name, fhk::what, fhk::counted(count), fhk::operand(dst), fhk::operand(src));   \
  }                                                                                               \
  template <class T, bool isSetMask = true>                                                       \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, fhk::Mask mask, \
                            fhk::Whole repeat, const UnaryRepeatParams& params) {                 \
    fhk::function(#Name, fhk::what, fhk::repeated(isSetMask, mask, repeat),                       \
                  fhk::as_dst(dst, params), fhk::as_src(src, params));                            \
  }

// `Source` is the type of the sources. The rest declares the template's types.
#define FOOTHILL_BINARY_OF(Name, function, what, Source, ...)                                   \
  template <__VA_ARGS__, bool isSetMask = true>                                                 \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,         \
                            const LocalTensor<Source>& src1, fhk::Whole count) {                \
    fhk::function(#Name, fhk::what, fhk::counted(count), fhk::operand(dst), fhk::operand(src0), \
                  fhk::operand(src1));                                                          \
  }                                                                                             \
  template <__VA_ARGS__, bool isSetMask = true>                                                 \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,         \
                            const LocalTensor<Source>& src1, fhk::Mask mask, fhk::Whole repeat, \
                            const BinaryRepeatParams& params) {                                 \
    fhk::function(#Name, fhk::what, fhk::repeated(isSetMask, mask, repeat),                     \
                  fhk::as_dst(dst, params), fhk::as_src0(src0, params),                         \
                  fhk::as_src1(src1, params));                                                  \
  }

#define FOOTHILL_WITH_SCALAR_OF(Name, formula, Source, ...)                                \
  template <__VA_ARGS__, bool isSetMask = true>                                            \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,     \
                            fhk::Scalar<Source> scalar, fhk::Whole count) {                \
    fhk::apply(#Name, fhk::Formula::formula, fhk::counted(count), fhk::operand(dst),       \
               fhk::operand(src), scalar.operand());                                       \
  }                                                                                        \
  template <__VA_ARGS__, bool isSetMask = true>                                            \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,     \
                            fhk::Scalar<Source> scalar, fhk::Mask mask, fhk::Whole repeat, \
                            const UnaryRepeatParams& params) {                             \
    fhk::apply(#Name, fhk::Formula::formula, fhk::repeated(isSetMask, mask, repeat),       \
               fhk::as_dst(dst, params), fhk::as_src(src, params), scalar.operand());      \
  }

#define FOOTHILL_BINARY(Name, function, what) FOOTHILL_BINARY_OF(Name, function, what, T, class T)
#define FOOTHILL_WITH_SCALAR(Name, formula) FOOTHILL_WITH_SCALAR_OF(Name, formula, T, class T)

FOOTHILL_UNARY(Abs, apply, Formula::kAbs)
FOOTHILL_UNARY(Exp, apply, Formula::kExp)
FOOTHILL_UNARY(Ln, apply, Formula::kLn)
FOOTHILL_UNARY(Sqrt, apply, Formula::kSqrt)
FOOTHILL_UNARY(Rsqrt, apply, Formula::kRsqrt)
FOOTHILL_UNARY(Reciprocal, apply, Formula::kReciprocal)
FOOTHILL_UNARY(Relu, apply, Formula::kRelu)
FOOTHILL_UNARY(Not, apply_logic, Logic::kNot)

FOOTHILL_BINARY(Add, apply, Formula::kAdd)
FOOTHILL_BINARY(Sub, apply, Formula::kSub)
FOOTHILL_BINARY(Mul, apply, Formula::kMul)
FOOTHILL_BINARY(Div, apply, Formula::kDiv)
FOOTHILL_BINARY(Max, apply, Formula::kMax)
FOOTHILL_BINARY(Min, apply, Formula::kMin)
FOOTHILL_BINARY(AddRelu, apply, Formula::kAddRelu)
FOOTHILL_BINARY(And, apply_logic, Logic::kAnd)
FOOTHILL_BINARY(Or, apply_logic, Logic::kOr)
FOOTHILL_BINARY_OF(MulAddDst, apply, Formula::kMulAdd, U, class T, class U)

FOOTHILL_WITH_SCALAR(Adds, kAdd)
FOOTHILL_WITH_SCALAR(Muls, kMul)
FOOTHILL_WITH_SCALAR(Maxs, kMax)
FOOTHILL_WITH_SCALAR(Mins, kMin)
FOOTHILL_WITH_SCALAR(LeakyRelu, kLeakyRelu)
FOOTHILL_WITH_SCALAR(ShiftLeft, kShiftLeft)
FOOTHILL_WITH_SCALAR(ShiftRight, kShiftRight)
FOOTHILL_WITH_SCALAR_OF(Axpy, kMulAdd, U, class T, class U)

#undef FOOTHILL_UNARY
#undef FOOTHILL_BINARY
#undef FOOTHILL_BINARY_OF
#undef FOOTHILL_WITH_SCALAR
#undef FOOTHILL_WITH_SCALAR_OF

template <class To, class From, bool isSetMask = true>
FOOTHILL_INLINE void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode,
                          fhk::Whole count) {
  fhk::cast(fhk::counted(count), fhk::operand(dst), fhk::operand(src), mode);
}

template <class To, class From, bool isSetMask = true>
FOOTHILL_INLINE void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode,
                          fhk::Mask mask, fhk::Whole repeat, const UnaryRepeatParams& params) {
  fhk::cast(fhk::repeated(isSetMask, mask, repeat), fhk::as_dst(dst, params),
            fhk::as_src(src, params), mode);
}

// What a later Cast from int32_t to half multiplies by.
FOOTHILL_INLINE void SetDeqScale(half scale) { fhk::set_dequantisation_scale(scale); }

}  // namespace AscendC
