// The structs that describe a copy.
#pragma once

#include "ascendc/language/addresses.h"

namespace AscendC {

// The fields are wider than the device's, so that a value which would wrap there is reported.
// For DataCopy all count blocks. For DataCopyPad they are as in DataCopyExtParams.
struct DataCopyParams {
  constexpr DataCopyParams() = default;
  constexpr DataCopyParams(fhk::Whole count, fhk::Whole length, fhk::Whole source_gap,
                           fhk::Whole destination_gap)
      : blockCount(count.value),
        blockLen(length.value),
        srcStride(source_gap.value),
        dstStride(destination_gap.value) {}

  int64_t blockCount = 1;
  int64_t blockLen = 0;
  union {
    int64_t srcStride = 0;
    int64_t srcGap;
  };
  union {
    int64_t dstStride = 0;
    int64_t dstGap;
  };
};

// blockLen and the gap in global memory count bytes. The gap in the core's memory counts blocks.
struct DataCopyExtParams {
  constexpr DataCopyExtParams() = default;
  constexpr DataCopyExtParams(fhk::Whole count, fhk::Whole length, fhk::Whole source_gap,
                              fhk::Whole destination_gap, fhk::Whole reserved)
      : blockCount(count.value),
        blockLen(length.value),
        srcStride(source_gap.value),
        dstStride(destination_gap.value),
        rsv(reserved.value) {}

  int64_t blockCount = 1;
  int64_t blockLen = 0;
  int64_t srcStride = 0;
  int64_t dstStride = 0;
  int64_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  FOOTHILL_INLINE DataCopyPadExtParams(fhk::Whole pads, fhk::Whole left, fhk::Whole right,
                                       fhk::Scalar<T> value)
      : isPad(pads.value != 0),
        leftPadding(left.value),
        rightPadding(right.value),
        paddingValue(value.value) {}

  bool isPad = false;
  int64_t leftPadding = 0;
  int64_t rightPadding = 0;
  T paddingValue{};
};

template <class A, class B, class C, class T>
DataCopyPadExtParams(A, B, C, T) -> DataCopyPadExtParams<T>;

// Here paddingValue is the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// Only a copy out of L0C can use these. Any other refuses all but the defaults.
struct DataCopyEnhancedParams {
  constexpr DataCopyEnhancedParams() = default;
  constexpr DataCopyEnhancedParams(BlockMode mode, DeqScale scale, fhk::Whole value,
                                   fhk::Whole store_mode, bool relu, fhk::Whole pad_mode,
                                   fhk::Whole scales_address)
      : blockMode(mode),
        deqScale(scale),
        deqValue(value.value),
        sidStoreMode(store_mode.value),
        isRelu(relu),
        padMode(pad_mode.value),
        deqTensorAddr(scales_address.value) {}

  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  int64_t sidStoreMode = 0;
  bool isRelu = false;
  int64_t padMode = 0;
  uint64_t deqTensorAddr = 0;
};

// Pieces of one axis, from the element startIndex to endIndex, with `stride` elements between them.
// The first axis is the innermost. A piece of it has burstLen blocks, and of any other one element.
struct SliceInfo {
  constexpr SliceInfo() = default;
  constexpr SliceInfo(fhk::Whole start, fhk::Whole end, fhk::Whole gap, fhk::Whole length,
                      fhk::Whole size = 0)
      : startIndex(start.value),
        endIndex(end.value),
        stride(gap.value),
        burstLen(length.value),
        shapeValue(size.value) {}

  int64_t startIndex = 0;
  int64_t endIndex = ONE_BLK_SIZE - 1;
  int64_t stride = 0;
  int64_t burstLen = 1;
  int64_t shapeValue = 0;  // The axis's length. With 0, the tensor's ShapeInfo gives it.
};

}  // namespace AscendC

namespace foothill::kernel {

template <class Params>
FOOTHILL_INLINE Bursts bursts_of(const Params& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

template <class T>
FOOTHILL_INLINE Padding padding_of(const AscendC::DataCopyPadExtParams<T>& pad) {
  return {pad.isPad, pad.leftPadding, pad.rightPadding, Scalar<T>(pad.paddingValue).bits()};
}

struct Sliced {
  Place tensor;
  const AscendC::SliceInfo* axes;
  AscendC::ShapeInfo shape;
};

#pragma GCC visibility push(default)
void copy_enhanced(const Place& to, const Place& from, const Bursts& bursts,
                   const AscendC::DataCopyEnhancedParams& enhanced);
void copy_slices(const Sliced& to, const Sliced& from, int64_t rank);
#pragma GCC visibility pop

}  // namespace foothill::kernel
