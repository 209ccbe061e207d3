// Sums, maxima and minima: of a whole tensor, of each repeat, block or pair, and of a matrix.
#pragma once

#include "ascendc/language/routine_forms.h"

#pragma GCC visibility push(default)
namespace foothill::kernel {

void sum_of_xors(const Extent& extent, const Local& dst, const Operand& a, const Operand& b);

// Rows are packed, or each takes whole blocks.
template <class T, class Size>
FOOTHILL_INLINE Matrix matrix_of(const Size* shape, bool rows_are_padded) {
  const int64_t block = rows_are_padded ? AscendC::ONE_BLK_SIZE / sizeof(T) : 1;
  const auto columns = static_cast<int64_t>(shape[1]);
  return {static_cast<int64_t>(shape[0]), columns, (columns + block - 1) / block * block};
}

}  // namespace foothill::kernel
#pragma GCC visibility pop

namespace AscendC {

// Of a matrix's two axes, R is reduced and A stays.
namespace Pattern::Reduce {
struct AR : std::true_type {};
struct RA : std::false_type {};
}  // namespace Pattern::Reduce

#define FOOTHILL_AXIS_REDUCTION(Name, how)                                            \
  FOOTHILL_DECLARE_ROW(Name)                                                          \
  FOOTHILL_AROUND_SCRATCH(                                                            \
      Name, (class T, class Axes, bool isReuseSource = false, class Size),            \
      (const LocalTensor<T>& dst, const LocalTensor<T>& src),                         \
      (const Size* shape, bool rowsArePadded),                                        \
      fhk::reduce_matrix(fhk::rows::k##Name, fhk::Reduction::how, fhk::local_of(dst), \
                         fhk::operand(src), fhk::matrix_of<T>(shape, rowsArePadded), Axes::value))

#define FOOTHILL_REDUCTION(Name, how, order_by_default)                                            \
  FOOTHILL_AXIS_REDUCTION(Reduce##Name, how)                                                       \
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
FOOTHILL_AXIS_REDUCTION(ReduceMean, kMean)
FOOTHILL_AXIS_REDUCTION(ReduceProd, kProduct)
FOOTHILL_AXIS_REDUCTION(ReduceAny, kAny)
FOOTHILL_AXIS_REDUCTION(ReduceAll, kAll)

#undef FOOTHILL_AXIS_REDUCTION
#undef FOOTHILL_REDUCTION
#undef FOOTHILL_PARTIAL_REDUCTION

// WholeReduceSum, with its arguments in another order. A repeat gives one element, so dst has no
// second block for a stride to place.
template <class T, bool isSetMask = true>
FOOTHILL_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                     fhk::Whole repeat, fhk::Mask mask, fhk::Whole dstBlkStride,
                                     fhk::Whole srcBlkStride, fhk::Whole dstRepStride,
                                     fhk::Whole srcRepStride) {
  fhk::reduce_groups({fhk::rows::kWholeReduceSum, "RepeatReduceSum"}, fhk::Reduction::kSum,
                     fhk::Group::kRepeat, fhk::repeated(isSetMask, mask, repeat),
                     fhk::operand(dst, dstBlkStride, dstRepStride),
                     fhk::operand(src, srcBlkStride, srcRepStride), ReduceOrder::ORDER_ONLY_VALUE);
}

FOOTHILL_AROUND_SCRATCH(ReduceXorSum, (class T, bool isReuseSource = false),
                        (const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                         const LocalTensor<T>& src1),
                        (fhk::Whole count),
                        fhk::sum_of_xors(fhk::counted(count), fhk::local_of(dst),
                                         fhk::operand(src0), fhk::operand(src1)))

// `outter` rows that lie `inner` elements apart. The first `n` of each are summed.
struct SumParams {
  constexpr SumParams() = default;
  constexpr SumParams(fhk::Whole rows, fhk::Whole pitch, fhk::Whole columns)
      : outter(rows.value), inner(pitch.value), n(columns.value) {}

  int64_t outter = 1;
  int64_t inner = 0;
  int64_t n = 0;
};

struct MeanParams : SumParams {
  using SumParams::SumParams;
};

#define FOOTHILL_OF_ROWS(Name, types, how)                                               \
  FOOTHILL_DECLARE_ROW(Name)                                                             \
  FOOTHILL_AROUND_SCRATCH(                                                               \
      Name, types, (const LocalTensor<T>& dst, const LocalTensor<T>& src),               \
      (const Name##Params& params),                                                      \
      static_assert(reduceDim == -1 || reduceDim == 1, #Name " reduces the last axis");  \
      fhk::reduce_matrix(fhk::rows::k##Name, how, fhk::local_of(dst), fhk::operand(src), \
                         {params.outter, params.n, params.inner}, true))

FOOTHILL_OF_ROWS(Sum,
                 (class T, int32_t reduceDim = -1, bool isReuseSource = false,
                  bool isBasicBlock = false),
                 fhk::Reduction::kSum)
FOOTHILL_OF_ROWS(Mean,
                 (class T, class Sums = T, bool isReuseSource = false, bool isBasicBlock = false,
                  int32_t reduceDim = -1),
                 sizeof(Sums) == sizeof(float) ? fhk::Reduction::kMeanInFloat
                                               : fhk::Reduction::kMean)

#undef FOOTHILL_OF_ROWS

}  // namespace AscendC
