// Copies between global memory and a core's own, and the atomic modes that change them.
#pragma once

#include "ascendc/language/copy_params.h"
#include "ascendc/language/tensors.h"

namespace AscendC {

#define FOOTHILL_DATA_COPY(To, From)                                                              \
  template <class T>                                                                              \
  FOOTHILL_INLINE void DataCopy(const To<T>& dst, const From<T>& src, fhk::Whole count) {         \
    fhk::copy_elements(fhk::place_of(dst), fhk::place_of(src), count.value);                      \
  }                                                                                               \
  template <class T>                                                                              \
  FOOTHILL_INLINE void DataCopy(const To<T>& dst, const From<T>& src,                             \
                                const DataCopyParams& params) {                                   \
    fhk::copy_blocks(fhk::place_of(dst), fhk::place_of(src), fhk::bursts_of(params));             \
  }                                                                                               \
  template <class T>                                                                              \
  FOOTHILL_INLINE void DataCopy(const To<T>& dst, const From<T>& src,                             \
                                const DataCopyParams& params,                                     \
                                const DataCopyEnhancedParams& enhanced) {                         \
    fhk::copy_enhanced(fhk::place_of(dst), fhk::place_of(src), fhk::bursts_of(params), enhanced); \
  }                                                                                               \
  template <class T>                                                                              \
  FOOTHILL_INLINE void DataCopy(const To<T>& dst, const From<T>& src, const SliceInfo* dstSlices, \
                                const SliceInfo* srcSlices, fhk::Whole rank = 1) {                \
    fhk::copy_slices({fhk::place_of(dst), dstSlices, dst.GetShapeInfo()},                         \
                     {fhk::place_of(src), srcSlices, src.GetShapeInfo()}, rank.value);            \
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

// What later copies pad with if they have a padding but isPad is false.
template <class T, TPosition = TPosition::VECIN>
FOOTHILL_INLINE void SetPadValue(T value) {
  fhk::set_pad_value(fhk::Scalar<T>(value).bits());
}

template <class T>
FOOTHILL_INLINE void InitGlobalMemory(const GlobalTensor<T>& dst, fhk::Whole count,
                                      fhk::Scalar<T> value) {
  fhk::fill_global("InitGlobalMemory", fhk::place_of(dst), count.value, value.bits());
}

template <class T>
FOOTHILL_INLINE void Fill(const GlobalTensor<T>& dst, fhk::Whole count, fhk::Scalar<T> value) {
  fhk::fill_global("Fill", fhk::place_of(dst), count.value, value.bits());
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
template <class = void>
FOOTHILL_INLINE void DisableDmaAtomic() {
  SetAtomicNone();
}
template <class T>
FOOTHILL_INLINE void SetAtomicType() {
  fhk::set_atomic_type("SetAtomicType", fhk::kElementOf<T>);
}

// The Unified Buffer is not cached here, so lines of that have nothing to write back.
template <class T, CacheLine extent, DcciDst lines = DcciDst::CACHELINE_OUT>
FOOTHILL_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  if (lines != DcciDst::CACHELINE_UB)
    fhk::flush_cache("DataCacheCleanAndInvalid", tensor.GetPhyAddr(), static_cast<int>(extent));
}
template <class T, CacheLine extent, DcciDst lines = DcciDst::CACHELINE_UB>
FOOTHILL_INLINE void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/) {
  if (extent == CacheLine::ENTIRE_DATA_CACHE)
    DataCacheCleanAndInvalid<T, extent, lines>(GlobalTensor<T>());
}

}  // namespace AscendC
