// Vector calls that fill, move, pick or sort elements.
#pragma once

#include "ascendc/language/repeats.h"

namespace AscendC {

FOOTHILL_DECLARE_ROW(Duplicate)
FOOTHILL_DECLARE_ROW(Copy)
FOOTHILL_DECLARE_ROW(CreateVecIndex)
FOOTHILL_DECLARE_ROW(ArithProgression)
FOOTHILL_DECLARE_ROW(Brcb)
FOOTHILL_DECLARE_ROW(Sort32)
FOOTHILL_DECLARE_ROW(Sort)

template <class T, bool isSetMask = true>
FOOTHILL_INLINE void Duplicate(const LocalTensor<T>& dst, fhk::Scalar<T> scalar, fhk::Whole count) {
  fhk::move_lanes(fhk::rows::kDuplicate, fhk::counted(count), fhk::operand(dst), scalar.operand());
}

template <class T, bool isSetMask = true>
FOOTHILL_INLINE void Duplicate(const LocalTensor<T>& dst, fhk::Scalar<T> scalar, fhk::Mask mask,
                               fhk::Whole repeat, fhk::Whole dstBlkStride,
                               fhk::Whole dstRepStride) {
  fhk::move_lanes(fhk::rows::kDuplicate, fhk::repeated(isSetMask, mask, repeat),
                  fhk::operand(dst, dstBlkStride, dstRepStride), scalar.operand());
}

struct CopyRepeatParams {
  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(fhk::Whole dst_block, fhk::Whole src_block, fhk::Whole dst_repeat,
                             fhk::Whole src_repeat)
      : dstStride(dst_block.value),
        srcStride(src_block.value),
        dstRepeatSize(dst_repeat.value),
        srcRepeatSize(src_repeat.value) {}

  int64_t dstStride = 1;
  int64_t srcStride = 1;
  int64_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
  int64_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

template <class T, bool isSetMask = true>
FOOTHILL_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, fhk::Mask mask,
                          fhk::Whole repeat, const CopyRepeatParams& params) {
  fhk::move_lanes(fhk::rows::kCopy, fhk::repeated(isSetMask, mask, repeat),
                  fhk::operand(dst, params.dstStride, params.dstRepeatSize),
                  fhk::operand(src, params.srcStride, params.srcRepeatSize));
}

template <class T, bool isSetMask = true>
FOOTHILL_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, fhk::Whole count) {
  fhk::move_lanes(fhk::rows::kCopy, fhk::counted(count), fhk::operand(dst), fhk::operand(src));
}

template <class T>
FOOTHILL_INLINE void CreateVecIndex(const LocalTensor<T>& dst, fhk::Scalar<T> first,
                                    fhk::Whole count) {
  fhk::progression(fhk::rows::kCreateVecIndex, fhk::counted(count), fhk::operand(dst), first.bits(),
                   fhk::Scalar<T>(1).bits());
}

template <class T>
FOOTHILL_INLINE void CreateVecIndex(const LocalTensor<T>& dst, fhk::Scalar<T> first, fhk::Mask mask,
                                    fhk::Whole repeat, fhk::Whole dstBlkStride,
                                    fhk::Whole dstRepStride) {
  fhk::progression(fhk::rows::kCreateVecIndex, fhk::repeated(true, mask, repeat),
                   fhk::operand(dst, dstBlkStride, dstRepStride), first.bits(),
                   fhk::Scalar<T>(1).bits());
}

template <class T>
FOOTHILL_INLINE void ArithProgression(const LocalTensor<T>& dst, fhk::Scalar<T> first,
                                      fhk::Scalar<T> step, fhk::Whole count) {
  fhk::progression(fhk::rows::kArithProgression, fhk::counted(count), fhk::operand(dst),
                   first.bits(), step.bits());
}

// `offsets` and `base` count bytes.
template <class T>
FOOTHILL_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LocalTensor<uint32_t>& offsets, fhk::Whole base,
                            fhk::Whole count) {
  fhk::gather(fhk::counted(count), fhk::operand(dst), fhk::local_of(src), fhk::local_of(offsets),
              base.value);
}

template <class T>
FOOTHILL_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LocalTensor<uint32_t>& offsets, fhk::Whole base, fhk::Mask mask,
                            fhk::Whole repeat, fhk::Whole dstRepStride) {
  fhk::gather(fhk::repeated(true, mask, repeat), fhk::operand(dst, 1, dstRepStride),
              fhk::local_of(src), fhk::local_of(offsets), base.value);
}

struct GatherMaskParams {
  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(fhk::Whole src_block, fhk::Whole repeat, fhk::Whole src_repeat,
                             fhk::Whole pattern_repeat)
      : src0BlockStride(src_block.value),
        repeatTimes(repeat.value),
        src0RepeatStride(src_repeat.value),
        src1RepeatStride(pattern_repeat.value) {}

  int64_t src0BlockStride = 1;
  int64_t repeatTimes = 1;
  int64_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
  int64_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

template <class T, class Bits, class Count>
FOOTHILL_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const LocalTensor<Bits>& pattern, bool reduceMode, fhk::Whole mask,
                                const GatherMaskParams& params, Count& kept) {
  kept = fhk::compact(fhk::local_of(dst),
                      fhk::operand(src, params.src0BlockStride, params.src0RepeatStride),
                      {fhk::operand(pattern, 1, params.src1RepeatStride), reduceMode, mask.value,
                       params.repeatTimes});
}

// Patterns: 1 and 2 keep the first or second of every two, 3 to 6 one of every four, and 7 all.
template <class T, class Count>
FOOTHILL_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                fhk::Whole pattern, bool reduceMode, fhk::Whole mask,
                                const GatherMaskParams& params, Count& kept) {
  kept = fhk::compact(
      fhk::local_of(dst), fhk::operand(src, params.src0BlockStride, params.src0RepeatStride),
      {fhk::Scalar<int64_t>(pattern.value).operand(), reduceMode, mask.value, params.repeatTimes});
}

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(fhk::Whole dst_block, fhk::Whole dst_repeat)
      : dstBlkStride(dst_block.value), dstRepStride(dst_repeat.value) {}

  int64_t dstBlkStride = 1;
  int64_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

// Each repeat takes eight elements, and fills a block with each.
template <class T>
FOOTHILL_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, fhk::Whole repeat,
                          const BrcbRepeatParams& params) {
  fhk::spread_to_blocks(fhk::rows::kBrcb, fhk::as_dst(dst, params), fhk::local_of(src),
                        repeat.value);
}

template <class T, int32_t rank, int32_t axis, bool isReuseSource = false, class Size, class... Tmp>
FOOTHILL_INLINE void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const Size* dstShape, const Size* srcShape,
                               const LocalTensor<Tmp>&... tmp) {
  static_assert((rank == 1 || rank == 2) && axis >= 0 && axis < rank && sizeof...(Tmp) <= 1);
  (fhk::use_as_scratch("BroadCast", fhk::local_of(tmp)), ...);
  const auto rows = [](const Size* shape) {
    return static_cast<int64_t>(rank == 2 ? shape[0] : 1);
  };
  const auto columns = [](const Size* shape) { return static_cast<int64_t>(shape[rank - 1]); };
  fhk::broadcast(fhk::operand(dst), fhk::local_of(src), {rows(dstShape), columns(dstShape)},
                 {rows(srcShape), columns(srcShape)}, axis + 2 - rank);
}

template <class T, int32_t rank, int32_t axis, bool isReuseSource = false, class Size, class... Tmp>
FOOTHILL_INLINE void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const Size* dstShape, const Size* srcShape,
                               const LocalTensor<Tmp>&... tmp) {
  BroadCast<T, rank, axis>(dst, src, dstShape, srcShape, tmp...);
}

// Sorting is downward, 32 values to a repeat. It gives records of eight bytes: a value, and in the
// last four its index.
template <class T>
constexpr uint32_t GetSortLen(fhk::Whole count) {
  return count.value * 8 / sizeof(T);
}
template <class T>
constexpr uint32_t GetSortOffset(fhk::Whole offset) {
  return GetSortLen<T>(offset);
}

// From 910B on, values need no preparing: `prepared` becomes `src`.
template <class T>
FOOTHILL_INLINE void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& src,
                            const LocalTensor<T>& /*tmp*/, fhk::Whole /*repeat*/) {
  prepared = src;
}

template <class T>
FOOTHILL_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& values,
                            const LocalTensor<uint32_t>& indices, fhk::Whole repeat) {
  fhk::sort(fhk::rows::kSort32, fhk::local_of(dst), fhk::operand(values), fhk::local_of(indices),
            repeat.value, false);
}

template <class T, bool isFullSort>
FOOTHILL_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& values,
                          const LocalTensor<uint32_t>& indices, const LocalTensor<T>& tmp,
                          fhk::Whole repeat) {
  fhk::use_as_scratch("Sort", fhk::local_of(tmp));
  fhk::sort(fhk::rows::kSort, fhk::local_of(dst), fhk::operand(values), fhk::local_of(indices),
            repeat.value, isFullSort);
}

template <class T>
FOOTHILL_INLINE void Extract(const LocalTensor<T>& values, const LocalTensor<uint32_t>& indices,
                             const LocalTensor<T>& sorted, fhk::Whole repeat) {
  fhk::split_sorted(fhk::operand(values), fhk::local_of(indices), fhk::local_of(sorted),
                    repeat.value);
}

}  // namespace AscendC
