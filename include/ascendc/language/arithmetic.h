// Vector calls that work lane by lane. Each has a count form and a repeat form.
#pragma once

#include "ascendc/language/repeats.h"

namespace AscendC {

#define FOOTHILL_UNARY(Name, function)                                                            \
  FOOTHILL_DECLARE_ROW(Name)                                                                      \
  template <class T, bool isSetMask = true>                                                       \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                 \
                            fhk::Whole count) {                                                   \
    fhk::function(fhk::rows::k##Name, fhk::counted(count), fhk::operand(dst), fhk::operand(src)); \
  }                                                                                               \
  template <class T, bool isSetMask = true>                                                       \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, fhk::Mask mask, \
                            fhk::Whole repeat, const UnaryRepeatParams& params) {                 \
    fhk::function(fhk::rows::k##Name, fhk::repeated(isSetMask, mask, repeat),                     \
                  fhk::as_dst(dst, params), fhk::as_src(src, params));                            \
  }

// `Source` is the type of the sources. The rest declares the template's types.
#define FOOTHILL_BINARY_OF(Name, function, Source, ...)                                           \
  FOOTHILL_DECLARE_ROW(Name)                                                                      \
  template <__VA_ARGS__, bool isSetMask = true>                                                   \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,           \
                            const LocalTensor<Source>& src1, fhk::Whole count) {                  \
    fhk::function(fhk::rows::k##Name, fhk::counted(count), fhk::operand(dst), fhk::operand(src0), \
                  fhk::operand(src1));                                                            \
  }                                                                                               \
  template <__VA_ARGS__, bool isSetMask = true>                                                   \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,           \
                            const LocalTensor<Source>& src1, fhk::Mask mask, fhk::Whole repeat,   \
                            const BinaryRepeatParams& params) {                                   \
    fhk::function(fhk::rows::k##Name, fhk::repeated(isSetMask, mask, repeat),                     \
                  fhk::as_dst(dst, params), fhk::as_src0(src0, params),                           \
                  fhk::as_src1(src1, params));                                                    \
  }

#define FOOTHILL_WITH_SCALAR_OF(Name, Source, ...)                                            \
  FOOTHILL_DECLARE_ROW(Name)                                                                  \
  template <__VA_ARGS__, bool isSetMask = true>                                               \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,        \
                            fhk::Scalar<Source> scalar, fhk::Whole count) {                   \
    fhk::apply(fhk::rows::k##Name, fhk::counted(count), fhk::operand(dst), fhk::operand(src), \
               scalar.operand());                                                             \
  }                                                                                           \
  template <__VA_ARGS__, bool isSetMask = true>                                               \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,        \
                            fhk::Scalar<Source> scalar, fhk::Mask mask, fhk::Whole repeat,    \
                            const UnaryRepeatParams& params) {                                \
    fhk::apply(fhk::rows::k##Name, fhk::repeated(isSetMask, mask, repeat),                    \
               fhk::as_dst(dst, params), fhk::as_src(src, params), scalar.operand());         \
  }

#define FOOTHILL_BINARY(Name, function) FOOTHILL_BINARY_OF(Name, function, T, class T)
#define FOOTHILL_WITH_SCALAR(Name) FOOTHILL_WITH_SCALAR_OF(Name, T, class T)

FOOTHILL_UNARY(Abs, apply)
FOOTHILL_UNARY(Exp, apply)
FOOTHILL_UNARY(Ln, apply)
FOOTHILL_UNARY(Sqrt, apply)
FOOTHILL_UNARY(Rsqrt, apply)
FOOTHILL_UNARY(Reciprocal, apply)
FOOTHILL_UNARY(Relu, apply)
FOOTHILL_UNARY(Not, apply_logic)

FOOTHILL_BINARY(Add, apply)
FOOTHILL_BINARY(Sub, apply)
FOOTHILL_BINARY(Mul, apply)
FOOTHILL_BINARY(Div, apply)
FOOTHILL_BINARY(Max, apply)
FOOTHILL_BINARY(Min, apply)
FOOTHILL_BINARY(AddRelu, apply)
FOOTHILL_BINARY(SubRelu, apply)
FOOTHILL_BINARY(FusedMulAdd, apply)
FOOTHILL_BINARY(FusedMulAddRelu, apply)
FOOTHILL_BINARY(And, apply_logic)
FOOTHILL_BINARY(Or, apply_logic)
FOOTHILL_BINARY_OF(MulAddDst, apply, U, class T, class U)

FOOTHILL_WITH_SCALAR(Adds)
FOOTHILL_WITH_SCALAR(Muls)
FOOTHILL_WITH_SCALAR(Maxs)
FOOTHILL_WITH_SCALAR(Mins)
FOOTHILL_WITH_SCALAR(LeakyRelu)
FOOTHILL_WITH_SCALAR(ShiftLeft)
FOOTHILL_WITH_SCALAR(ShiftRight)
FOOTHILL_WITH_SCALAR_OF(Axpy, U, class T, class U)

#undef FOOTHILL_UNARY
#undef FOOTHILL_BINARY
#undef FOOTHILL_BINARY_OF
#undef FOOTHILL_WITH_SCALAR
#undef FOOTHILL_WITH_SCALAR_OF

FOOTHILL_DECLARE_ROW(ShiftRightRounding)

template <class T, bool isSetMask = true>
FOOTHILL_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                fhk::Scalar<T> bits, fhk::Mask mask, fhk::Whole repeat,
                                const UnaryRepeatParams& params, bool roundEn) {
  fhk::apply({roundEn ? fhk::rows::kShiftRightRounding : fhk::rows::kShiftRight, "ShiftRight"},
             fhk::repeated(isSetMask, mask, repeat), fhk::as_dst(dst, params),
             fhk::as_src(src, params), bits.operand());
}

FOOTHILL_DECLARE_ROW(Cast)

template <class To, class From, bool isSetMask = true>
FOOTHILL_INLINE void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode,
                          fhk::Whole count) {
  fhk::cast(fhk::rows::kCast, fhk::counted(count), fhk::operand(dst), fhk::operand(src), mode);
}

template <class To, class From, bool isSetMask = true>
FOOTHILL_INLINE void Cast(const LocalTensor<To>& dst, const LocalTensor<From>& src, RoundMode mode,
                          fhk::Mask mask, fhk::Whole repeat, const UnaryRepeatParams& params) {
  fhk::cast(fhk::rows::kCast, fhk::repeated(isSetMask, mask, repeat), fhk::as_dst(dst, params),
            fhk::as_src(src, params), mode);
}

// What a later Cast from int32_t to half multiplies by.
FOOTHILL_INLINE void SetDeqScale(half scale) { fhk::set_dequantisation_scale(scale); }

}  // namespace AscendC
