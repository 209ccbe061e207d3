// Copies between global memory and a core's own, and the atomic modes that change them.
#pragma once

#include "ascendc/language/tensors.h"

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
  int64_t srcStride = 0;
  int64_t dstStride = 0;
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

// Here paddingValue is the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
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

}  // namespace foothill::kernel

namespace AscendC {

#define FOOTHILL_DATA_COPY(To, From)                                                      \
  template <class T>                                                                      \
  FOOTHILL_INLINE void DataCopy(const To<T>& dst, const From<T>& src, fhk::Whole count) { \
    fhk::copy_elements(fhk::place_of(dst), fhk::place_of(src), count.value);              \
  }                                                                                       \
  template <class T>                                                                      \
  FOOTHILL_INLINE void DataCopy(const To<T>& dst, const From<T>& src,                     \
                                const DataCopyParams& params) {                           \
    fhk::copy_blocks(fhk::place_of(dst), fhk::place_of(src), fhk::bursts_of(params));     \
  }
FOOTHILL_DATA_COPY(LocalTensor, GlobalTensor)
FOOTHILL_DATA_COPY(GlobalTensor, LocalTensor)
FOOTHILL_DATA_COPY(LocalTensor, LocalTensor)
#undef FOOTHILL_DATA_COPY

#define FOOTHILL_DATA_COPY_PAD(Params, PadParams, extended)                                      \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                     \
  FOOTHILL_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,        \
                                   const Params& params, const PadParams& pad) {                 \
    fhk::copy_padded(                                                                            \
        fhk::place_of(dst), fhk::place_of(src),                                                  \
        {fhk::bursts_of(params), extended, mode == PaddingMode::Compact, fhk::padding_of(pad)}); \
  }                                                                                              \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                     \
  FOOTHILL_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,        \
                                   const Params& params) {                                       \
    fhk::copy_padded(fhk::place_of(dst), fhk::place_of(src),                                     \
                     {fhk::bursts_of(params), extended, mode == PaddingMode::Compact, {}});      \
  }
FOOTHILL_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>, true)
FOOTHILL_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams, false)
#undef FOOTHILL_DATA_COPY_PAD

template <class T>
FOOTHILL_INLINE void InitGlobalMemory(const GlobalTensor<T>& dst, fhk::Whole count,
                                      fhk::Scalar<T> value) {
  fhk::fill_global("InitGlobalMemory", fhk::place_of(dst), count.value, value.bits());
}

template <class T>
FOOTHILL_INLINE void InitOutput(const GlobalTensor<T>& dst, fhk::Whole count,
                                fhk::Scalar<T> value = 0) {
  fhk::fill_global("InitOutput", fhk::place_of(dst), count.value, value.bits());
}

// Later copies to global memory combine with what is there.
template <class T>
FOOTHILL_INLINE void SetAtomicAdd() {
  fhk::set_atomic(fhk::Atomic::kAdd, fhk::kElementOf<T>);
}
template <class T>
FOOTHILL_INLINE void SetAtomicMax() {
  fhk::set_atomic(fhk::Atomic::kMax, fhk::kElementOf<T>);
}
template <class T>
FOOTHILL_INLINE void SetAtomicMin() {
  fhk::set_atomic(fhk::Atomic::kMin, fhk::kElementOf<T>);
}
FOOTHILL_INLINE void SetAtomicNone() { fhk::set_atomic(fhk::Atomic::kNone, {}); }

// Both values of DcciDst write back to global memory.
template <class T, CacheLine lines, DcciDst = DcciDst::CACHELINE_OUT>
FOOTHILL_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  fhk::flush_cache(tensor.GetPhyAddr(), lines == CacheLine::ENTIRE_DATA_CACHE);
}

}  // namespace AscendC
