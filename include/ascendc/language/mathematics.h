// The mathematical routines, which the device builds from several vector calls. Their flags choose
// how it does that, or let it overwrite the source. Foothill has one way, which keeps the source.
#pragma once

#include "ascendc/language/arithmetic.h"
#include "ascendc/language/routine_forms.h"

#define FOOTHILL_DST const LocalTensor<T>& dst
#define FOOTHILL_REUSE (class T, bool isReuseSource = false)
#define FOOTHILL_QUALITY (class T, bool highPrecision = false, bool highPerformance = false)

#define FOOTHILL_APPLY(Name, ...) \
  fhk::apply(fhk::rows::k##Name, fhk::counted(count), fhk::operand(dst), __VA_ARGS__)

#define FOOTHILL_OF_ONE(Name, types)                                                     \
  FOOTHILL_DECLARE_ROW(Name)                                                             \
  FOOTHILL_COUNTED_OR_WHOLE(Name, types, (FOOTHILL_DST, const LocalTensor<T>& src), src, \
                            FOOTHILL_APPLY(Name, fhk::operand(src)))

#define FOOTHILL_OF_TWO(Name)                                                       \
  FOOTHILL_DECLARE_ROW(Name)                                                        \
  FOOTHILL_COUNTED_OR_WHOLE(                                                        \
      Name, FOOTHILL_REUSE,                                                         \
      (FOOTHILL_DST, const LocalTensor<T>& src0, const LocalTensor<T>& src1), src0, \
      FOOTHILL_APPLY(Name, fhk::operand(src0), fhk::operand(src1)))

#define FOOTHILL_WITH_LIMIT(Name)                                                          \
  FOOTHILL_DECLARE_ROW(Name)                                                               \
  FOOTHILL_AROUND_SCRATCH(Name, FOOTHILL_REUSE, (FOOTHILL_DST, const LocalTensor<T>& src), \
                          (fhk::Scalar<T> limit, fhk::Whole count),                        \
                          FOOTHILL_APPLY(Name, fhk::operand(src), limit.operand()))

namespace AscendC {

FOOTHILL_OF_ONE(Sin, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Cos, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Tan, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Asin, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Acos, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Atan, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Sinh, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Cosh, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Tanh, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Asinh, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Acosh, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Atanh, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Log, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Log2, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Log10, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Erf, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Erfc, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Lgamma, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Digamma, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Floor, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Ceil, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Trunc, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Round, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Rint, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Frac, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Sign, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Sigmoid, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Silu, FOOTHILL_REUSE)
FOOTHILL_OF_ONE(Gelu, FOOTHILL_QUALITY)
FOOTHILL_OF_ONE(FasterGelu, FOOTHILL_QUALITY)
FOOTHILL_OF_ONE(FasterGeluV2, FOOTHILL_QUALITY)

FOOTHILL_OF_TWO(Power)
FOOTHILL_OF_TWO(Fmod)
FOOTHILL_OF_TWO(Hypot)
FOOTHILL_OF_TWO(Xor)
FOOTHILL_OF_TWO(GeGLU)
FOOTHILL_OF_TWO(ReGlu)

FOOTHILL_WITH_LIMIT(ClampMax)
FOOTHILL_WITH_LIMIT(ClampMin)

FOOTHILL_COUNTED_OR_WHOLE(Power, FOOTHILL_REUSE,
                          (FOOTHILL_DST, const LocalTensor<T>& base, fhk::Scalar<T> exponent), base,
                          FOOTHILL_APPLY(Power, fhk::operand(base), exponent.operand()))
FOOTHILL_COUNTED_OR_WHOLE(Power, FOOTHILL_REUSE,
                          (FOOTHILL_DST, fhk::Scalar<T> base, const LocalTensor<T>& exponent),
                          exponent, FOOTHILL_APPLY(Power, base.operand(), fhk::operand(exponent)))

FOOTHILL_DECLARE_ROW(SwiGLU)
FOOTHILL_COUNTED_OR_WHOLE(
    SwiGLU, FOOTHILL_REUSE,
    (FOOTHILL_DST, const LocalTensor<T>& src0, const LocalTensor<T>& src1, fhk::Scalar<float> beta),
    src0, FOOTHILL_APPLY(SwiGLU, fhk::operand(src0), fhk::operand(src1), beta.operand()))

FOOTHILL_DECLARE_ROW(Swish)
FOOTHILL_FORM(Swish, (class T, bool isReuseSource = false), FOOTHILL_DST, const LocalTensor<T>& src,
              fhk::Whole count, fhk::Scalar<T> beta) {
  FOOTHILL_APPLY(Swish, fhk::operand(src), beta.operand());
}

FOOTHILL_DECLARE_ROW(Clamp)
FOOTHILL_FORM(Clamp, (class T, bool isReuseSource = false), FOOTHILL_DST, const LocalTensor<T>& src,
              fhk::TensorOrScalar<T> low, fhk::TensorOrScalar<T> high, fhk::Whole count) {
  FOOTHILL_APPLY(Clamp, fhk::operand(src), low.value, high.value);
}

// The routines that share a name, and a formula, with one of the vector unit's own calls.
FOOTHILL_AROUND_SCRATCH(Exp, (class T, int taylorExpandLevel, bool isReuseSource = false),
                        (FOOTHILL_DST, const LocalTensor<T>& src), (fhk::Whole count),
                        FOOTHILL_APPLY(Exp, fhk::operand(src)))

FOOTHILL_FORM(Axpy, (class T, class U, bool isReuseSource = false), FOOTHILL_DST,
              const LocalTensor<U>& src, fhk::Scalar<U> scalar, const LocalTensor<uint8_t>& tmp,
              fhk::Whole count) {
  fhk::use_as_scratch("Axpy", fhk::local_of(tmp));
  FOOTHILL_APPLY(Axpy, fhk::operand(src), scalar.operand());
}

}  // namespace AscendC

#undef FOOTHILL_DST
#undef FOOTHILL_REUSE
#undef FOOTHILL_QUALITY
#undef FOOTHILL_APPLY
#undef FOOTHILL_OF_ONE
#undef FOOTHILL_OF_TWO
#undef FOOTHILL_WITH_LIMIT
