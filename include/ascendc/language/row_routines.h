// Routines that choose or move the elements of a matrix's rows: top-k, padding, masks and
// transposes.
#pragma once

#include "ascendc/language/tiled_routines.h"
#include "ascendc/language/transposes.h"

namespace AscendC {

// Rows, their pitch, and the elements of each that count.
struct TopKInfo {
  int32_t outter = 1;
  int32_t inner = 0;
  int32_t n = 0;
};

struct PadParams {
  constexpr PadParams() = default;
  constexpr PadParams(fhk::Whole left, fhk::Whole right, fhk::Whole value)
      : leftPad(left.value), rightPad(right.value), padValue(value.value) {}

  int64_t leftPad = 0;
  int64_t rightPad = 0;
  int64_t padValue = 0;
};

struct UnPadParams {
  constexpr UnPadParams() = default;
  constexpr UnPadParams(fhk::Whole left, fhk::Whole right)
      : leftPad(left.value), rightPad(right.value) {}

  int64_t leftPad = 0;
  int64_t rightPad = 0;
};

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

}  // namespace AscendC

namespace foothill::kernel {

struct TopKCall {
  Operand values, indices, src;
  Operand src_indices, finished;  // Each may be left empty.
  int64_t k;
  PaddedRows shape;
  AscendC::TopKMode mode;
  bool takes_largest;
};

struct MaskedRows {
  Operand mask;
  int64_t rows;
  int64_t columns;
  int64_t mask_pitch;
};

#pragma GCC visibility push(default)
void top_k(const TopKCall& call, const PaddedRows& tiled, int64_t tiled_mode,
           const Scratch& scratch);
void pad_rows(const Operand& dst, const Operand& src, const PaddedRows& shape, int64_t left,
              int64_t right, int64_t value, const Scratch& scratch);
void unpad_rows(const Operand& dst, const Operand& src, const PaddedRows& shape, int64_t left,
                const Scratch& scratch);
void select_by_bytes(Callee callee, const Operand& dst, const Operand& if_clear,
                     const Operand& if_set, const MaskedRows& shape, const Scratch& scratch);
// `sizes` are the batches, the heads, and the rows and columns of each.
void transpose_heads(const Operand& dst, const Operand& src, int64_t type, int64_t tiled_type,
                     const int64_t (&sizes)[4], const Scratch& scratch);
#pragma GCC visibility pop

}  // namespace foothill::kernel

namespace AscendC {

FOOTHILL_DECLARE_ROW(SelectWithBytesMask)

FOOTHILL_TILED_ROUTINE(
    (class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
     TopKMode mode = TopKMode::TOPK_NORMAL),
    TopK,
    (const LocalTensor<T>& values, const LocalTensor<int32_t>& indices, const LocalTensor<T>& src,
     const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finish),
    (fhk::Whole k, const TopkTiling& tiling, const TopKInfo& info, bool isLargest = true),
    fhk::top_k({fhk::operand(values),
                fhk::operand(indices),
                fhk::operand(src),
                isInitIndex ? fhk::operand(srcIndices) : fhk::Operand(),
                isHasfinish ? fhk::operand(finish) : fhk::Operand(),
                k.value,
                {info.outter, info.inner, info.n},
                mode,
                isLargest},
               {tiling.outter, tiling.inner, tiling.k}, tiling.mode, scratch.planned_by(tiling)))

FOOTHILL_TILED_ROUTINE(
    (class T), Pad, (const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params),
    (const PadTiling& tiling),
    fhk::pad_rows(fhk::operand(dst), fhk::operand(src),
                  {tiling.srcHeight, tiling.srcWidth, tiling.srcOriWidth}, params.leftPad,
                  params.rightPad, params.padValue, scratch.planned_by(tiling)))

FOOTHILL_TILED_ROUTINE(
    (class T), UnPad,
    (const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params),
    (const UnPadTiling& tiling),
    fhk::unpad_rows(fhk::operand(dst), fhk::operand(src),
                    {tiling.srcHeight, tiling.srcWidth, int64_t{tiling.srcWidth} - params.rightPad},
                    params.leftPad, scratch.planned_by(tiling)))

#define FOOTHILL_SELECT(Name, first, second, ...)                                                 \
  template <class T, class U, bool isReuseMask = true>                                            \
  FOOTHILL_INLINE void Name(const LocalTensor<T>& dst, first, second, const LocalTensor<U>& mask, \
                            const LocalTensor<uint8_t>& tmp,                                      \
                            const SelectWithBytesMaskShapeInfo& info) {                           \
    fhk::select_by_bytes(                                                                         \
        {fhk::rows::kSelectWithBytesMask, #Name}, fhk::operand(dst), __VA_ARGS__,                 \
        {fhk::operand(mask), info.firstAxis, info.srcLastAxis, info.maskLastAxis},                \
        {true, fhk::local_of(tmp)});                                                              \
  }
#define FOOTHILL_SELECTS(Name)                                                               \
  FOOTHILL_SELECT(Name, const LocalTensor<T>& src0, fhk::Scalar<T> src1, fhk::operand(src0), \
                  src1.operand())                                                            \
  FOOTHILL_SELECT(Name, fhk::Scalar<T> src0, const LocalTensor<T>& src1, src0.operand(),     \
                  fhk::operand(src1))
FOOTHILL_SELECTS(SelectWithBytesMask)
FOOTHILL_SELECTS(Select)
#undef FOOTHILL_SELECT
#undef FOOTHILL_SELECTS

FOOTHILL_TILED_ROUTINE((class T), ConfusionTranspose,
                       (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                       (TransposeType type, const ConfusionTransposeTiling& tiling),
                       fhk::transpose_heads(fhk::operand(dst), fhk::operand(src),
                                            static_cast<int64_t>(type), tiling.transposeType,
                                            {tiling.batches, tiling.heads, tiling.rows,
                                             tiling.columns},
                                            scratch.planned_by(tiling)))

}  // namespace AscendC
