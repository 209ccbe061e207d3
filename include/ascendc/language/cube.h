// Raw cube code: from global memory through L1 and L0 to a product, and back.
#pragma once

#include "ascendc/language/copies.h"
#include "ascendc/language/cube_unit.h"
#include "ascendc/language/entry.h"

namespace foothill::kernel {

template <class T>
FOOTHILL_INLINE uint64_t bits_of_value(const T& value) {
  return ScalarOfType<T>(value).bits();
}

constexpr ImageWindows windows_of(const AscendC::LoadData3DParamsV2Pro& params) {
  const uint64_t extents = params.extConfig;
  const uint64_t filter = params.filterConfig;
  return {params.channelSize,
          bit_field(extents, 0, 16),
          bit_field(extents, 16, 16),
          bit_field(extents, 32, 16),
          bit_field(extents, 48, 16),
          bit_field(filter, 0, 8),
          bit_field(filter, 8, 8),
          bit_field(filter, 16, 8),
          bit_field(filter, 24, 8),
          bit_field(filter, 32, 8),
          bit_field(filter, 40, 8),
          params.enTranspose,
          params.enSmallK,
          params.filterSizeW,
          params.filterSizeH,
          params.fMatrixCtrl};
}

}  // namespace foothill::kernel

namespace AscendC {

#define FOOTHILL_CUBE_INPUTS(From)                                                        \
  template <class T>                                                                      \
  FOOTHILL_INLINE void DataCopy(const LocalTensor<T>& dst, const From<T>& src,            \
                                const Nd2NzParams& params) {                              \
    fhk::cube::copy_nd_to_nz("DataCopy", fhk::place_of(dst), fhk::place_of(src), params); \
  }                                                                                       \
  template <class T>                                                                      \
  FOOTHILL_INLINE void LoadData(const LocalTensor<T>& dst, const From<T>& src,            \
                                const LoadData2DParams& params) {                         \
    fhk::note_cube_work();                                                                \
    fhk::cube::load_fractals("LoadData", fhk::place_of(dst), fhk::place_of(src), params); \
  }
FOOTHILL_CUBE_INPUTS(GlobalTensor)
FOOTHILL_CUBE_INPUTS(LocalTensor)
#undef FOOTHILL_CUBE_INPUTS

template <class T>
FOOTHILL_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                              const Nz2NdParamsFull& params) {
  fhk::cube::copy_nz_to_nd(fhk::place_of(dst), fhk::place_of(src), params);
}

// A bias is widened on its way to the bias table.
FOOTHILL_INLINE void DataCopy(const LocalTensor<float>& dst, const LocalTensor<half>& src,
                              const DataCopyParams& params) {
  fhk::cube::copy_to_table("DataCopy", fhk::place_of(dst), fhk::place_of(src),
                           fhk::bursts_of(params));
}

// On chips whose one core has both units, a result may be narrowed on its way out of L0C.
template <class T, class U, class = std::enable_if_t<!std::is_same_v<T, U>>>
FOOTHILL_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                              const DataCopyParams& params,
                              const DataCopyEnhancedParams& enhanced) {
  fhk::copy_enhanced(fhk::place_of(dst), fhk::place_of(src), fhk::bursts_of(params), enhanced);
}

#define FOOTHILL_CUBE_FILL(Name)                                                                \
  template <class T>                                                                            \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, const InitConstValueParams<T>& params) { \
    fhk::note_cube_work();                                                                      \
    fhk::cube::fill(#Name, fhk::place_of(dst),                                                  \
                    {params.repeatTimes, params.blockNum, 0, params.dstGap},                    \
                    fhk::bits_of_value(params.initValue));                                      \
  }
FOOTHILL_CUBE_FILL(InitConstValue)
FOOTHILL_CUBE_FILL(Fill)
#undef FOOTHILL_CUBE_FILL

template <class T>
FOOTHILL_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                           const LoadData2dTransposeParams& params) {
  fhk::note_cube_work();
  fhk::cube::load_transposed("LoadDataWithTranspose", fhk::place_of(dst), fhk::place_of(src),
                             params);
}

FOOTHILL_INLINE void SetFmatrix(fhk::Whole l1H, fhk::Whole l1W, const uint8_t padList[4],
                                FmatrixMode mode) {
  fhk::cube::set_image("SetFmatrix", mode == FmatrixMode::FMATRIX_RIGHT, l1H.value, l1W.value,
                       padList);
}

template <class T>
FOOTHILL_INLINE void SetLoadDataPaddingValue(T value) {
  fhk::cube::set_image_padding("SetLoadDataPaddingValue", fhk::bits_of_value(value));
}

template <class T, int config = IS_RESER_LOAD3D_DEFAULT_CONFIG>
FOOTHILL_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LoadData3DParamsV2<T>& params) {
  fhk::note_cube_work();
  if ((config & 1) != 0)
    fhk::cube::set_image("LoadData", params.fMatrixCtrl, params.l1H, params.l1W, params.padList);
  if ((config & 2) != 0)
    fhk::cube::set_image_padding("LoadData", fhk::bits_of_value(params.padValue));
  fhk::cube::load_image("LoadData", fhk::place_of(dst), fhk::place_of(src), params);
}

template <class T>
FOOTHILL_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LoadData3DParamsV2Pro& params) {
  fhk::note_cube_work();
  fhk::cube::load_image("LoadData", fhk::place_of(dst), fhk::place_of(src),
                        fhk::windows_of(params));
}

template <class C, class A, class B>
FOOTHILL_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                          const MmadParams& params) {
  fhk::note_cube_work();
  fhk::cube::multiply("Mmad", fhk::place_of(c), fhk::place_of(a), fhk::place_of(b), nullptr,
                      params);
}

template <class C, class A, class B, class Bias>
FOOTHILL_INLINE void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
                          const LocalTensor<Bias>& bias, const MmadParams& params) {
  fhk::note_cube_work();
  const fhk::Place start = fhk::place_of(bias);
  fhk::cube::multiply("Mmad", fhk::place_of(c), fhk::place_of(a), fhk::place_of(b), &start, params);
}

FOOTHILL_INLINE void SetHF32Mode(bool isOn) { fhk::cube::set_hf32(isOn); }
FOOTHILL_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
FOOTHILL_INLINE void SetHF32TransMode(bool tiesAway) {
  fhk::cube::set_hf32_rounding(tiesAway ? RoundMode::CAST_ROUND : RoundMode::CAST_RINT);
}

// The order in which Mmad works through its fractals, which changes no value.
FOOTHILL_INLINE void SetMMLayoutTransform(bool /*alongRows*/) {}

#define FOOTHILL_CUBE_OUTPUTS(To)                                                               \
  template <class T, class Sum, CO2Layout layout = CFG_ROW_MAJOR>                               \
  FOOTHILL_INLINE void Fixpipe(const To<T>& dst, const LocalTensor<Sum>& src,                   \
                               const FixpipeParamsV220& params) {                               \
    fhk::note_cube_work();                                                                      \
    fhk::cube::store(fhk::place_of(dst), fhk::place_of(src), nullptr, params,                   \
                     layout == CO2Layout::ROW_MAJOR);                                           \
  }                                                                                             \
  template <class T, class Sum, CO2Layout layout = CFG_ROW_MAJOR>                               \
  FOOTHILL_INLINE void Fixpipe(const To<T>& dst, const LocalTensor<Sum>& src,                   \
                               const LocalTensor<uint64_t>& scales,                             \
                               const FixpipeParamsV220& params) {                               \
    fhk::note_cube_work();                                                                      \
    const fhk::Place in_l1 = fhk::place_of(scales);                                             \
    fhk::cube::store(fhk::place_of(dst), fhk::place_of(src), &in_l1, params,                    \
                     layout == CO2Layout::ROW_MAJOR);                                           \
  }                                                                                             \
  template <class T, class Sum>                                                                 \
  FOOTHILL_INLINE void Fixpipe(const To<T>& dst, const LocalTensor<Sum>& src,                   \
                               const FixpipeParams<Sum>& params) {                              \
    fhk::note_cube_work();                                                                      \
    fhk::cube::store_bursts(fhk::place_of(dst), fhk::place_of(src), nullptr, params);           \
  }                                                                                             \
  template <class T, class Sum>                                                                 \
  FOOTHILL_INLINE void Fixpipe(const To<T>& dst, const LocalTensor<Sum>& src,                   \
                               const LocalTensor<uint64_t>& scales,                             \
                               const FixpipeParams<Sum>& params) {                              \
    fhk::note_cube_work();                                                                      \
    const fhk::Place in_l1 = fhk::place_of(scales);                                             \
    fhk::cube::store_bursts(fhk::place_of(dst), fhk::place_of(src), &in_l1, params);            \
  }                                                                                             \
  template <class T, class Sum>                                                                 \
  FOOTHILL_INLINE void DataCopy(const To<T>& dst, const LocalTensor<Sum>& src,                  \
                                const DataCopyCO12DstParams& params) {                          \
    fhk::note_cube_work();                                                                      \
    fhk::cube::store_with_settings("DataCopy", fhk::place_of(dst), fhk::place_of(src), params); \
  }
FOOTHILL_CUBE_OUTPUTS(GlobalTensor)
FOOTHILL_CUBE_OUTPUTS(LocalTensor)
#undef FOOTHILL_CUBE_OUTPUTS

FOOTHILL_INLINE void SetFixpipeNz2ndFlag(fhk::Whole ndNum, fhk::Whole srcNdStride,
                                         fhk::Whole dstNdStride) {
  fhk::cube::set_batch("SetFixpipeNz2ndFlag", ndNum.value, srcNdStride.value, dstNdStride.value);
}
FOOTHILL_INLINE void SetFixpipePreQuantFlag(uint64_t scale) {
  fhk::cube::set_scale("SetFixpipePreQuantFlag", scale);
}
template <class T>
FOOTHILL_INLINE void SetFixPipeConfig(const LocalTensor<T>& scales) {
  fhk::cube::set_column_scales(fhk::place_of(scales));
}

}  // namespace AscendC
