// Comparisons, which give a bit for each lane, and Select, which takes such bits.
#pragma once

#include "ascendc/language/repeats.h"

namespace AscendC {

FOOTHILL_DECLARE_ROW(Compare)
FOOTHILL_DECLARE_ROW(CompareScalar)
FOOTHILL_DECLARE_ROW(Select)

template <class T, class Bits, bool isSetMask = true>
FOOTHILL_INLINE void Compare(const LocalTensor<Bits>& dst, const LocalTensor<T>& src0,
                             const LocalTensor<T>& src1, CMPMODE mode, fhk::Whole count) {
  fhk::compare(fhk::rows::kCompare, fhk::counted(count), fhk::local_of(dst), fhk::operand(src0),
               fhk::operand(src1), mode);
}

template <class T, class Bits, bool isSetMask = true>
FOOTHILL_INLINE void Compare(const LocalTensor<Bits>& dst, const LocalTensor<T>& src0,
                             const LocalTensor<T>& src1, CMPMODE mode, fhk::Mask mask,
                             fhk::Whole repeat, const BinaryRepeatParams& params) {
  fhk::compare(fhk::rows::kCompare, fhk::repeated(isSetMask, mask, repeat), fhk::local_of(dst),
               fhk::as_src0(src0, params), fhk::as_src1(src1, params), mode);
}

#define FOOTHILL_COMPARE_SCALAR(Name)                                                         \
  template <class T, class Bits, bool isSetMask = true>                                       \
  FOOTHILL_INLINE void Name(const LocalTensor<Bits>& dst, const LocalTensor<T>& src,          \
                            fhk::Scalar<T> scalar, CMPMODE mode, fhk::Whole count) {          \
    fhk::compare({fhk::rows::kCompareScalar, #Name}, fhk::counted(count), fhk::local_of(dst), \
                 fhk::operand(src), scalar.operand(), mode);                                  \
  }                                                                                           \
  template <class T, class Bits, bool isSetMask = true>                                       \
  FOOTHILL_INLINE void Name(const LocalTensor<Bits>& dst, const LocalTensor<T>& src,          \
                            fhk::Scalar<T> scalar, CMPMODE mode, fhk::Mask mask,              \
                            fhk::Whole repeat, const UnaryRepeatParams& params) {             \
    fhk::compare({fhk::rows::kCompareScalar, #Name}, fhk::repeated(isSetMask, mask, repeat),  \
                 fhk::local_of(dst), fhk::as_src(src, params), scalar.operand(), mode);       \
  }
FOOTHILL_COMPARE_SCALAR(CompareScalar)
FOOTHILL_COMPARE_SCALAR(Compares)
#undef FOOTHILL_COMPARE_SCALAR

template <class T, class Bits, bool isSetMask = true>
FOOTHILL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits,
                            const LocalTensor<T>& src0, const LocalTensor<T>& src1, SELMODE mode,
                            fhk::Whole count) {
  fhk::select(fhk::rows::kSelect, fhk::counted(count), fhk::operand(dst), fhk::local_of(bits),
              fhk::operand(src0), fhk::operand(src1), mode);
}

template <class T, class Bits, bool isSetMask = true>
FOOTHILL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits,
                            const LocalTensor<T>& src0, fhk::Scalar<T> scalar, SELMODE mode,
                            fhk::Whole count) {
  fhk::select(fhk::rows::kSelect, fhk::counted(count), fhk::operand(dst), fhk::local_of(bits),
              fhk::operand(src0), scalar.operand(), mode);
}

template <class T, class Bits, bool isSetMask = true>
FOOTHILL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits,
                            const LocalTensor<T>& src0, const LocalTensor<T>& src1, SELMODE mode,
                            fhk::Mask mask, fhk::Whole repeat, const BinaryRepeatParams& params) {
  fhk::select(fhk::rows::kSelect, fhk::repeated(isSetMask, mask, repeat), fhk::as_dst(dst, params),
              fhk::local_of(bits), fhk::as_src0(src0, params), fhk::as_src1(src1, params), mode);
}

template <class T, class Bits, bool isSetMask = true>
FOOTHILL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits,
                            const LocalTensor<T>& src0, fhk::Scalar<T> scalar, SELMODE mode,
                            fhk::Mask mask, fhk::Whole repeat, const BinaryRepeatParams& params) {
  fhk::select(fhk::rows::kSelect, fhk::repeated(isSetMask, mask, repeat), fhk::as_dst(dst, params),
              fhk::local_of(bits), fhk::as_src0(src0, params), scalar.operand(), mode);
}

}  // namespace AscendC
