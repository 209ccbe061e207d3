// Gather's relatives. Offsets and bases count bytes.
#pragma once

#include "ascendc/language/repeats.h"

#pragma GCC visibility push(default)
namespace foothill::kernel {

void scatter(const Extent& extent, const Local& dst, const Operand& src, const Local& offsets,
             int64_t base);
void gather_blocks(Callee callee, const Operand& dst, const Local& src, const Local& offsets,
                   int64_t repeat);

}  // namespace foothill::kernel
#pragma GCC visibility pop

namespace AscendC {

template <class T>
FOOTHILL_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<uint32_t>& offsets, fhk::Whole base,
                             fhk::Whole count) {
  fhk::scatter(fhk::counted(count), fhk::local_of(dst), fhk::operand(src), fhk::local_of(offsets),
               base.value);
}

template <class T>
FOOTHILL_INLINE void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<uint32_t>& offsets, fhk::Whole base, fhk::Mask mask,
                             fhk::Whole repeat, fhk::Whole srcRepStride) {
  fhk::scatter(fhk::repeated(true, mask, repeat), fhk::local_of(dst),
               fhk::operand(src, 1, srcRepStride), fhk::local_of(offsets), base.value);
}

struct GatherRepeatParams {
  constexpr GatherRepeatParams() = default;
  constexpr GatherRepeatParams(fhk::Whole dst_block, fhk::Whole dst_repeat)
      : dstBlkStride(dst_block.value), dstRepStride(dst_repeat.value) {}

  int64_t dstBlkStride = 1;
  int64_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

FOOTHILL_DECLARE_ROW(Gatherb)

// Each repeat takes eight offsets, and copies the block at each.
template <class T>
FOOTHILL_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<uint32_t>& offsets, fhk::Whole repeat,
                             const GatherRepeatParams& params) {
  fhk::gather_blocks(fhk::rows::kGatherb, fhk::as_dst(dst, params), fhk::local_of(src),
                     fhk::local_of(offsets), repeat.value);
}

}  // namespace AscendC
