// Library routines, which the device builds from several vector calls. Each may be given scratch,
// and without a count works on all of its source.
#pragma once

#include "ascendc/language/repeats.h"

#define FOOTHILL_ITEMS(...) __VA_ARGS__

// Makes the four forms. `parameters` come before the scratch, and `whole` gives the default count.
#define FOOTHILL_ROUTINE(Name, parameters, whole, statement)                        \
  template <class T, bool isReuseSource = false>                                    \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, FOOTHILL_ITEMS parameters,   \
                            fhk::Whole count) {                                     \
    statement;                                                                      \
  }                                                                                 \
  template <class T, bool isReuseSource = false>                                    \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, FOOTHILL_ITEMS parameters,   \
                            const LocalTensor<uint8_t>& tmp, fhk::Whole count) {    \
    fhk::use_as_scratch(#Name, fhk::local_of(tmp));                                 \
    statement;                                                                      \
  }                                                                                 \
  template <class T, bool isReuseSource = false>                                    \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, FOOTHILL_ITEMS parameters) { \
    const uint32_t count = whole.GetSize();                                         \
    statement;                                                                      \
  }                                                                                 \
  template <class T, bool isReuseSource = false>                                    \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, FOOTHILL_ITEMS parameters,   \
                            const LocalTensor<uint8_t>& tmp) {                      \
    const uint32_t count = whole.GetSize();                                         \
    fhk::use_as_scratch(#Name, fhk::local_of(tmp));                                 \
    statement;                                                                      \
  }

#define FOOTHILL_APPLY(Name, ...) \
  fhk::apply(fhk::rows::k##Name, fhk::counted(count), fhk::operand(dst), __VA_ARGS__)

#define FOOTHILL_UNARY_ROUTINE(Name) \
  FOOTHILL_DECLARE_ROW(Name)         \
  FOOTHILL_ROUTINE(Name, (const LocalTensor<T>& src), src, FOOTHILL_APPLY(Name, fhk::operand(src)))

#define FOOTHILL_CLAMP(Name)                                                       \
  FOOTHILL_DECLARE_ROW(Name)                                                       \
  template <class T, bool isReuseSource = false>                                   \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,  \
                            fhk::Scalar<T> limit, fhk::Whole count) {              \
    FOOTHILL_APPLY(Name, fhk::operand(src), limit.operand());                      \
  }                                                                                \
  template <class T, bool isReuseSource = false>                                   \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,  \
                            const LocalTensor<uint8_t>& tmp, fhk::Scalar<T> limit, \
                            fhk::Whole count) {                                    \
    fhk::use_as_scratch(#Name, fhk::local_of(tmp));                                \
    Name(dst, src, limit, count);                                                  \
  }

namespace AscendC {

FOOTHILL_UNARY_ROUTINE(Sin)
FOOTHILL_UNARY_ROUTINE(Cos)
FOOTHILL_UNARY_ROUTINE(Floor)
FOOTHILL_UNARY_ROUTINE(Round)
FOOTHILL_UNARY_ROUTINE(Sigmoid)
FOOTHILL_UNARY_ROUTINE(Tanh)
FOOTHILL_UNARY_ROUTINE(Erf)
FOOTHILL_UNARY_ROUTINE(Log)

FOOTHILL_DECLARE_ROW(Power)
FOOTHILL_DECLARE_ROW(SwiGLU)
FOOTHILL_ROUTINE(Power, (const LocalTensor<T>& base, const LocalTensor<T>& exponent), base,
                 FOOTHILL_APPLY(Power, fhk::operand(base), fhk::operand(exponent)))
FOOTHILL_ROUTINE(Power, (const LocalTensor<T>& base, fhk::Scalar<T> exponent), base,
                 FOOTHILL_APPLY(Power, fhk::operand(base), exponent.operand()))
FOOTHILL_ROUTINE(Power, (fhk::Scalar<T> base, const LocalTensor<T>& exponent), exponent,
                 FOOTHILL_APPLY(Power, base.operand(), fhk::operand(exponent)))
FOOTHILL_ROUTINE(SwiGLU, (const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta), src0,
                 FOOTHILL_APPLY(SwiGLU, fhk::operand(src0), fhk::operand(src1),
                                fhk::Scalar<float>(beta).operand()))

FOOTHILL_CLAMP(ClampMax)
FOOTHILL_CLAMP(ClampMin)

}  // namespace AscendC

#undef FOOTHILL_ITEMS
#undef FOOTHILL_ROUTINE
#undef FOOTHILL_APPLY
#undef FOOTHILL_UNARY_ROUTINE
#undef FOOTHILL_CLAMP
