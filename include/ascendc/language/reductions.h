// Sums, maxima and minima: of a whole tensor, of each repeat, block or pair, and of a matrix.
#pragma once

#include "ascendc/language/repeats.h"

namespace AscendC {

// Of a matrix's two axes, R is reduced and A stays.
namespace Pattern::Reduce {
struct AR : std::true_type {};
struct RA : std::false_type {};
}  // namespace Pattern::Reduce

#define FOOTHILL_REDUCTION(Name, how, order_by_default)                                            \
  FOOTHILL_DECLARE_ROW(Reduce##Name)                                                               \
  FOOTHILL_DECLARE_ROW(WholeReduce##Name)                                                          \
  template <class T, bool isSetMask = true>                                                        \
  FOOTHILL_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,          \
                                    const LocalTensor<T>& work, fhk::Whole count,                  \
                                    bool calIndex = false) {                                       \
    fhk::reduce_all(fhk::rows::kReduce##Name, fhk::Reduction::how, fhk::counted(count),            \
                    fhk::local_of(dst), fhk::operand(src), fhk::local_of(work), calIndex);         \
  }                                                                                                \
  template <class T, bool isSetMask = true>                                                        \
  FOOTHILL_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,          \
                                    const LocalTensor<T>& work, fhk::Mask mask, fhk::Whole repeat, \
                                    fhk::Whole srcRepStride, bool calIndex = false) {              \
    fhk::reduce_all(fhk::rows::kReduce##Name, fhk::Reduction::how,                                 \
                    fhk::repeated(isSetMask, mask, repeat), fhk::local_of(dst),                    \
                    fhk::operand(src, 1, srcRepStride), fhk::local_of(work), calIndex);            \
  }                                                                                                \
  template <class T, class Axes, bool isReuseSource = false, class Size>                           \
  FOOTHILL_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,          \
                                    const Size* shape, bool rowsArePadded) {                       \
    const int64_t block = rowsArePadded ? ONE_BLK_SIZE / sizeof(T) : 1;                            \
    const int64_t columns = shape[1];                                                              \
    fhk::reduce_matrix(                                                                            \
        fhk::rows::kReduce##Name, fhk::Reduction::how, fhk::local_of(dst), fhk::operand(src),      \
        {static_cast<int64_t>(shape[0]), columns, (columns + block - 1) / block * block},          \
        Axes::value);                                                                              \
  }                                                                                                \
  template <class T, class Axes, bool isReuseSource = false, class Size>                           \
  FOOTHILL_INLINE void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,          \
                                    const LocalTensor<uint8_t>& tmp, const Size* shape,            \
                                    bool rowsArePadded) {                                          \
    fhk::use_as_scratch("Reduce" #Name, fhk::local_of(tmp));                                       \
    Reduce##Name<T, Axes>(dst, src, shape, rowsArePadded);                                         \
  }                                                                                                \
  template <class T, bool isSetMask = true>                                                        \
  FOOTHILL_INLINE void WholeReduce##Name(                                                          \
      const LocalTensor<T>& dst, const LocalTensor<T>& src, fhk::Mask mask, fhk::Whole repeat,     \
      fhk::Whole dstRepStride, fhk::Whole srcBlkStride, fhk::Whole srcRepStride,                   \
      ReduceOrder order = ReduceOrder::order_by_default) {                                         \
    fhk::reduce_groups(fhk::rows::kWholeReduce##Name, fhk::Reduction::how, fhk::Group::kRepeat,    \
                       fhk::repeated(isSetMask, mask, repeat), fhk::operand(dst, 1, dstRepStride), \
                       fhk::operand(src, srcBlkStride, srcRepStride), order);                      \
  }                                                                                                \
  FOOTHILL_PARTIAL_REDUCTION(BlockReduce##Name, how, kBlock)

// In these, repeat comes before mask.
#define FOOTHILL_PARTIAL_REDUCTION(Name, how, group)                                               \
  FOOTHILL_DECLARE_ROW(Name)                                                                       \
  template <class T, bool isSetMask = true>                                                        \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                            fhk::Whole repeat, fhk::Mask mask, fhk::Whole dstRepStride,            \
                            fhk::Whole srcBlkStride, fhk::Whole srcRepStride) {                    \
    fhk::reduce_groups(fhk::rows::k##Name, fhk::Reduction::how, fhk::Group::group,                 \
                       fhk::repeated(isSetMask, mask, repeat), fhk::operand(dst, 1, dstRepStride), \
                       fhk::operand(src, srcBlkStride, srcRepStride),                              \
                       ReduceOrder::ORDER_ONLY_VALUE);                                             \
  }

FOOTHILL_REDUCTION(Sum, kSum, ORDER_ONLY_VALUE)
FOOTHILL_REDUCTION(Max, kMax, ORDER_VALUE_INDEX)
FOOTHILL_REDUCTION(Min, kMin, ORDER_VALUE_INDEX)
FOOTHILL_PARTIAL_REDUCTION(PairReduceSum, kSum, kPair)

#undef FOOTHILL_REDUCTION
#undef FOOTHILL_PARTIAL_REDUCTION

FOOTHILL_DECLARE_ROW(Sum)

// `outter` rows that lie `inner` elements apart. The first `n` of each are summed.
struct SumParams {
  constexpr SumParams() = default;
  constexpr SumParams(fhk::Whole rows, fhk::Whole pitch, fhk::Whole columns)
      : outter(rows.value), inner(pitch.value), n(columns.value) {}

  int64_t outter = 1;
  int64_t inner = 0;
  int64_t n = 0;
};

template <class T>
FOOTHILL_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const SumParams& params) {
  fhk::reduce_matrix(fhk::rows::kSum, fhk::Reduction::kSum, fhk::local_of(dst), fhk::operand(src),
                     {params.outter, params.n, params.inner}, true);
}

template <class T>
FOOTHILL_INLINE void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>& tmp, const SumParams& params) {
  fhk::use_as_scratch("Sum", fhk::local_of(tmp));
  Sum(dst, src, params);
}

}  // namespace AscendC
