// What the repeat forms share: strides, which count blocks from start to start, and the mask state.
#pragma once

#include "ascendc/language/tensors.h"

namespace AscendC {

struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(fhk::Whole dst_block, fhk::Whole src_block, fhk::Whole dst_repeat,
                              fhk::Whole src_repeat)
      : dstBlkStride(dst_block.value),
        srcBlkStride(src_block.value),
        dstRepStride(dst_repeat.value),
        srcRepStride(src_repeat.value) {}

  int64_t dstBlkStride = 1;
  int64_t srcBlkStride = 1;
  int64_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  int64_t srcRepStride = DEFAULT_REPEAT_STRIDE;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(fhk::Whole dst_block, fhk::Whole src0_block, fhk::Whole src1_block,
                               fhk::Whole dst_repeat, fhk::Whole src0_repeat,
                               fhk::Whole src1_repeat)
      : dstBlkStride(dst_block.value),
        src0BlkStride(src0_block.value),
        src1BlkStride(src1_block.value),
        dstRepStride(dst_repeat.value),
        src0RepStride(src0_repeat.value),
        src1RepStride(src1_repeat.value) {}

  int64_t dstBlkStride = 1;
  int64_t src0BlkStride = 1;
  int64_t src1BlkStride = 1;
  int64_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  int64_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  int64_t src1RepStride = DEFAULT_REPEAT_STRIDE;
};

FOOTHILL_INLINE void SetMaskCount() { fhk::set_mask_mode(MaskMode::COUNTER); }
FOOTHILL_INLINE void SetMaskNorm() { fhk::set_mask_mode(MaskMode::NORMAL); }
FOOTHILL_INLINE void ResetMask() { fhk::set_mask(FULL_MASK, FULL_MASK); }

// `mode` says how to read the arguments. SetMaskCount and SetMaskNorm say how calls read the mask.
template <class T, MaskMode mode = MaskMode::NORMAL>
FOOTHILL_INLINE void SetVectorMask(fhk::Whole high, fhk::Whole low) {
  fhk::set_mask(high.value, low.value);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
FOOTHILL_INLINE void SetVectorMask(fhk::Whole lanes) {
  if (mode == MaskMode::COUNTER) {
    fhk::set_mask(0, lanes.value);
  } else {
    fhk::set_mask_lanes(lanes.value, fhk::kElementOf<T>);
  }
}

}  // namespace AscendC

namespace foothill::kernel {

template <class T, class Params>
FOOTHILL_INLINE Operand as_dst(const AscendC::LocalTensor<T>& tensor, const Params& params) {
  return operand(tensor, params.dstBlkStride, params.dstRepStride);
}
template <class T>
FOOTHILL_INLINE Operand as_src(const AscendC::LocalTensor<T>& tensor,
                               const AscendC::UnaryRepeatParams& params) {
  return operand(tensor, params.srcBlkStride, params.srcRepStride);
}
template <class T>
FOOTHILL_INLINE Operand as_src0(const AscendC::LocalTensor<T>& tensor,
                                const AscendC::BinaryRepeatParams& params) {
  return operand(tensor, params.src0BlkStride, params.src0RepStride);
}
template <class T>
FOOTHILL_INLINE Operand as_src1(const AscendC::LocalTensor<T>& tensor,
                                const AscendC::BinaryRepeatParams& params) {
  return operand(tensor, params.src1BlkStride, params.src1RepStride);
}

}  // namespace foothill::kernel
