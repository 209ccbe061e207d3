// The parameters of the cube's calls. docs/ascendc/cube.md gives each field's unit. The fields are
// wider than the device's, so that a value which would wrap there is reported.
#pragma once

#include "ascendc/language/operands.h"

// How a result is converted as it leaves L0C. A mode that starts with V has a scale for each
// column.
enum QuantMode_t : int {
  NoQuant = 0,
  F322F16 = 1,
  VREQ8 = 8,
  REQ8 = 9,
  VDEQF16 = 10,
  DEQF16 = 11,
  F322BF16 = 16,
  VQF322B8_PRE = 23,
  QF322B8_PRE = 24,
};

namespace AscendC {

// It has constructors, so that four numbers in braces can only be DataCopyParams.
struct Nd2NzParams {
  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(fhk::Whole matrices, fhk::Whole rows, fhk::Whole columns,
                        fhk::Whole source_matrix_stride, fhk::Whole source_pitch,
                        fhk::Whole strip_stride, fhk::Whole row_stride, fhk::Whole matrix_stride)
      : ndNum(matrices.value),
        nValue(rows.value),
        dValue(columns.value),
        srcNdMatrixStride(source_matrix_stride.value),
        srcDValue(source_pitch.value),
        dstNzC0Stride(strip_stride.value),
        dstNzNStride(row_stride.value),
        dstNzMatrixStride(matrix_stride.value) {}

  int64_t ndNum = 0;
  int64_t nValue = 0;
  int64_t dValue = 0;
  int64_t srcNdMatrixStride = 0;
  int64_t srcDValue = 0;
  int64_t dstNzC0Stride = 0;
  int64_t dstNzNStride = 0;
  int64_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
  constexpr Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(fhk::Whole matrices, fhk::Whole rows, fhk::Whole columns,
                            fhk::Whole source_matrix_stride, fhk::Whole strip_stride,
                            fhk::Whole pitch, fhk::Whole matrix_stride)
      : ndNum(matrices.value),
        nValue(rows.value),
        dValue(columns.value),
        srcNdMatrixStride(source_matrix_stride.value),
        srcNStride(strip_stride.value),
        dstDStride(pitch.value),
        dstNdMatrixStride(matrix_stride.value) {}

  int64_t ndNum = 1;
  int64_t nValue = 0;
  int64_t dValue = 0;
  int64_t srcNdMatrixStride = 1;
  int64_t srcNStride = 0;
  int64_t dstDStride = 0;
  int64_t dstNdMatrixStride = 1;
};

template <class T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  FOOTHILL_INLINE InitConstValueParams(fhk::Whole repeats, fhk::Whole blocks, fhk::Whole gap,
                                       fhk::Scalar<T> value)
      : repeatTimes(repeats.value),
        blockNum(blocks.value),
        dstGap(gap.value),
        initValue(value.value) {}
  FOOTHILL_INLINE InitConstValueParams(fhk::Whole repeats, fhk::Scalar<T> value)
      : InitConstValueParams(repeats, 1, 0, value) {}

  int64_t repeatTimes = 0;
  int64_t blockNum = 0;
  int64_t dstGap = 0;
  T initValue{};
};

struct LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(fhk::Whole start, fhk::Whole repeats, fhk::Whole source_stride,
                             fhk::Whole reserved, fhk::Whole gap, fhk::Whole transposes,
                             fhk::Whole goes_down)
      : startIndex(start.value),
        repeatTimes(repeats.value),
        srcStride(source_stride.value),
        sid(reserved.value),
        dstGap(gap.value),
        ifTranspose(transposes.value != 0),
        addrMode(goes_down.value) {}

  int64_t startIndex = 0;
  int64_t repeatTimes = 0;
  int64_t srcStride = 0;
  int64_t sid = 0;
  int64_t dstGap = 0;
  bool ifTranspose = false;
  int64_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(fhk::Whole start, fhk::Whole repeats,
                                      fhk::Whole source_stride, fhk::Whole gap,
                                      fhk::Whole fractal_gap, fhk::Whole goes_down = 0)
      : startIndex(start.value),
        repeatTimes(repeats.value),
        srcStride(source_stride.value),
        dstGap(gap.value),
        dstFracGap(fractal_gap.value),
        addrMode(goes_down.value) {}

  int64_t startIndex = 0;
  int64_t repeatTimes = 0;
  int64_t srcStride = 0;
  int64_t dstGap = 0;
  int64_t dstFracGap = 0;
  int64_t addrMode = 0;
};

}  // namespace AscendC

namespace foothill::kernel {

// Some bits of a word into which several fields are packed.
constexpr int64_t bit_field(uint64_t word, int first, int bits) {
  return static_cast<int64_t>(word >> first & ((uint64_t{1} << bits) - 1));
}

// The fields of a 3D load that do not describe the image or its padding.
struct ImageWindows {
  int64_t channelSize = 0;
  int64_t kExtension = 0;
  int64_t mExtension = 0;
  int64_t kStartPt = 0;
  int64_t mStartPt = 0;
  int64_t strideW = 1;
  int64_t strideH = 1;
  int64_t filterW = 1;
  int64_t filterH = 1;
  int64_t dilationFilterW = 1;
  int64_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

}  // namespace foothill::kernel

namespace AscendC {

template <class T>
struct LoadData3DParamsV2 : fhk::ImageWindows {
  LoadData3DParamsV2() = default;
  FOOTHILL_INLINE LoadData3DParamsV2(const uint8_t (&pads)[4], fhk::Whole height, fhk::Whole width,
                                     fhk::Whole channels, fhk::Whole columns, fhk::Whole rows,
                                     fhk::Whole first_column, fhk::Whole first_row,
                                     fhk::Whole stride_w, fhk::Whole stride_h, fhk::Whole filter_w,
                                     fhk::Whole filter_h, fhk::Whole dilation_w,
                                     fhk::Whole dilation_h, bool transposes, bool small_k,
                                     fhk::Scalar<T> padding, bool is_wide = false,
                                     bool is_tall = false, bool uses_right = false)
      : ImageWindows{channels.value,  columns.value,    rows.value,       first_column.value,
                     first_row.value, stride_w.value,   stride_h.value,   filter_w.value,
                     filter_h.value,  dilation_w.value, dilation_h.value, transposes,
                     small_k,         is_wide,          is_tall,          uses_right},
        padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height.value),
        l1W(width.value),
        padValue(padding.value) {}

  uint8_t padList[4] = {};  // Left, right, top and bottom.
  int64_t l1H = 0;
  int64_t l1W = 0;
  T padValue{};
};

// The same with packed fields. SetFmatrix and SetLoadDataPaddingValue give the rest.
struct LoadData3DParamsV2Pro {
  constexpr LoadData3DParamsV2Pro() = default;
  constexpr LoadData3DParamsV2Pro(fhk::Whole channels, bool transposes, bool small_k, bool is_wide,
                                  bool is_tall, bool uses_right, uint64_t extents, uint64_t filter)
      : channelSize(channels.value),
        enTranspose(transposes),
        enSmallK(small_k),
        filterSizeW(is_wide),
        filterSizeH(is_tall),
        fMatrixCtrl(uses_right),
        extConfig(extents),
        filterConfig(filter) {}

  int64_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;
};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

// Templates take a config as what it converts to, since g++ 12 crashes on a reference to a
// template's local constant.
struct IsResetLoad3dConfig {
  constexpr operator int() const { return (isSetFMatrix ? 1 : 0) | (isSetPadding ? 2 : 0); }

  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {};

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(fhk::Whole rows, fhk::Whole columns, fhk::Whole depth, fhk::Whole unit_flag,
                       fhk::Whole starts_from_bias, fhk::Whole starts_from_zero)
      : m(rows.value),
        n(columns.value),
        k(depth.value),
        unitFlag(unit_flag.value),
        cmatrixSource(starts_from_bias.value != 0),
        cmatrixInitVal(starts_from_zero.value != 0) {}
  constexpr MmadParams(fhk::Whole rows, fhk::Whole columns, fhk::Whole depth,
                       fhk::Whole accumulates, fhk::Whole offset, bool is_sparse, bool winograd_a,
                       bool winograd_b)
      : m(rows.value),
        n(columns.value),
        k(depth.value),
        isBias(accumulates.value != 0),
        fmOffset(offset.value),
        enSsparse(is_sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}

  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  bool isBias = false;  // The older way to say that cmatrixInitVal is false.
  int64_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  int64_t unitFlag = 0;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
  bool kDirectionAlign = false;
  bool disableGemv = false;
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };
struct FixpipeConfig {
  constexpr operator CO2Layout() const { return format; }

  CO2Layout format;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(fhk::Whole columns, fhk::Whole rows, fhk::Whole source_stride,
                              fhk::Whole stride, fhk::Whole rectifies, QuantMode_t mode = NoQuant,
                              fhk::Whole scale = 0, fhk::Whole matrices = 1,
                              fhk::Whole source_matrix_stride = 0, fhk::Whole matrix_stride = 0,
                              fhk::Whole unit_flag = 0)
      : nSize(columns.value),
        mSize(rows.value),
        srcStride(source_stride.value),
        dstStride(stride.value),
        quantPre(mode),
        deqScalar(scale.value),
        ndNum(matrices.value),
        srcNdStride(source_matrix_stride.value),
        dstNdStride(matrix_stride.value),
        reluEn(rectifies.value != 0),
        unitFlag(unit_flag.value) {}

  int64_t nSize = 0;
  int64_t mSize = 0;
  int64_t srcStride = 0;
  int64_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  int64_t ndNum = 1;
  int64_t srcNdStride = 0;
  int64_t dstNdStride = 0;
  bool reluEn = false;
  int64_t unitFlag = 0;
  bool isChannelSplit = false;
};

struct QuantParams {
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
};

struct Nz2NdParams {
  bool nz2ndEn = false;
  int64_t ndNum = 1;
  int64_t srcNdStride = 0;
  int64_t dstNdStride = 0;
  int64_t originalNSize = 0;
};

}  // namespace AscendC

namespace foothill::kernel {

// The older parameters of Fixpipe. A burst is a strip of 16 columns.
struct FixpipeBursts {
  constexpr FixpipeBursts() = default;
  constexpr FixpipeBursts(Whole count, Whole length, Whole source_gap, Whole gap)
      : cburstNum(count.value),
        burstLen(length.value),
        srcStride(source_gap.value),
        dstStride(gap.value) {}

  int64_t cburstNum = 0;
  int64_t burstLen = 1;
  int64_t srcStride = 0;
  int64_t dstStride = 0;
  AscendC::QuantParams quantParams;
  bool reluEn = false;
  AscendC::Nz2NdParams nz2ndParams;
  int64_t unitFlag = 0;
};

}  // namespace foothill::kernel

namespace AscendC {

template <class T = int32_t>
struct FixpipeParams : fhk::FixpipeBursts {
  using FixpipeBursts::FixpipeBursts;
};

// SetFixpipeNz2ndFlag, SetFixpipePreQuantFlag and SetFixPipeConfig give the rest.
struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(fhk::Whole columns, fhk::Whole rows, fhk::Whole stride,
                                  fhk::Whole source_stride, QuantMode_t mode, fhk::Whole relu,
                                  fhk::Whole splits, fhk::Whole is_row_major)
      : nSize(columns.value),
        mSize(rows.value),
        dstStride(stride.value),
        srcStride(source_stride.value),
        quantPre(mode),
        reluPre(relu.value),
        channelSplit(splits.value != 0),
        nz2ndEn(is_row_major.value != 0) {}

  int64_t sid = 0;
  int64_t nSize = 0;
  int64_t mSize = 0;
  int64_t dstStride = 0;
  int64_t srcStride = 0;
  int64_t unitFlag = 0;
  QuantMode_t quantPre = NoQuant;
  int64_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
};

}  // namespace AscendC
