// Softmax along the rows of a matrix, in one piece or in several, and its gradient.
#pragma once

#include "ascendc/language/tiled_routines.h"

namespace AscendC {

// The rows and columns as they lie in memory, and those that count.
struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;  // Unless 0, these replace the shape's.
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;

  // No buffer holds 2^31 rows or columns, so larger sizes stay too large.
  constexpr operator fhk::SoftmaxConfigBits() const {
    const auto held = [](uint64_t size) { return size < INT32_MAX ? size : INT32_MAX; };
    return fhk::SoftmaxConfigBits{held(oriSrcM) << 33 | held(oriSrcK) << 2 |
                                  static_cast<uint64_t>(mode) << 1 | (isCheckTiling ? 1 : 0)};
  }
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

}  // namespace AscendC

namespace foothill::kernel {

struct SoftmaxLayout {
  AscendC::SoftMaxShapeInfo shape;  // All zeros: the tiling has it.
  int64_t tiled_rows;
  int64_t tiled_columns;
  AscendC::SoftmaxConfig config;
  bool is_basic_block;
  Scratch scratch;
};

// Those that a routine lacks are left empty.
struct SoftmaxTensors {
  Operand dst, src;
  Operand sum = {}, max = {};
  Operand earlier_sum = {}, earlier_max = {};
  Operand correction = {};  // What the results of earlier pieces must be multiplied by.
};

enum class SoftmaxForm : uint8_t { kDivided, kUndivided, kLogarithm, kFromEarlier };

#pragma GCC visibility push(default)
void softmax(Callee callee, SoftmaxForm form, const SoftmaxTensors& tensors,
             const SoftmaxLayout& layout);
void softmax_gradient(Callee callee, const Operand& dst, const Operand& gradient,
                      const Operand& src, bool only_sums, const SoftmaxLayout& layout);
bool replace_masked_rows(const Operand& results, const Operand& max, uint32_t masked_bits,
                         uint64_t replacement, int64_t step,
                         const AscendC::SoftMaxShapeInfo& shape);
#pragma GCC visibility pop

template <bool is_nz, class T, class Tiling>
FOOTHILL_INLINE SoftmaxLayout
softmax_layout(const AscendC::LocalTensor<T>& src, AscendC::SoftMaxShapeInfo shape,
               const Tiling& tiling, const Scratch& scratch, bool is_basic_block = false,
               SoftmaxConfigBits config_bits = AscendC::SOFTMAX_DEFAULT_CFG) {
  static_assert(!is_nz, "Foothill does not support isDataFormatNZ");
  const auto bits = static_cast<uint64_t>(config_bits);
  const AscendC::SoftmaxConfig config = {(bits & 1) != 0, static_cast<uint32_t>(bits >> 33),
                                         static_cast<uint32_t>(bits >> 2) & INT32_MAX,
                                         static_cast<AscendC::SoftmaxMode>(bits >> 1 & 1)};
  const AscendC::ShapeInfo own = src.GetShapeInfo();
  if (shape.srcM == 0 && shape.srcK == 0 && own.shapeDim > 0) {
    shape = {1, own.shape[own.shapeDim - 1], 1, own.shape[own.shapeDim - 1]};
    for (int axis = 0; axis + 1 < own.shapeDim; ++axis)
      shape.oriSrcM = shape.srcM *= own.shape[axis];
    if (own.originalShapeDim > 0) shape.oriSrcK = own.originalShape[own.originalShapeDim - 1];
  }
  return {shape, tiling.srcM, tiling.srcK, config, is_basic_block, scratch.planned_by(tiling)};
}

template <class T, class U>
FOOTHILL_INLINE SoftmaxTensors
flash_tensors(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& sum,
              const AscendC::LocalTensor<U>& max, const AscendC::LocalTensor<T>& src,
              const AscendC::LocalTensor<T>& correction, const AscendC::LocalTensor<U>& earlier_sum,
              const AscendC::LocalTensor<U>& earlier_max, bool is_update) {
  if (!is_update) return {operand(dst), operand(src), operand(sum), operand(max)};
  return {operand(dst),         operand(src),         operand(sum),       operand(max),
          operand(earlier_sum), operand(earlier_max), operand(correction)};
}

}  // namespace foothill::kernel

namespace AscendC {

FOOTHILL_DECLARE_ROW(SoftMax)
FOOTHILL_DECLARE_ROW(SimpleSoftMax)
FOOTHILL_DECLARE_ROW(LogSoftMax)
FOOTHILL_DECLARE_ROW(SoftmaxFlash)
FOOTHILL_DECLARE_ROW(SoftmaxFlashV2)
FOOTHILL_DECLARE_ROW(SoftmaxGrad)
FOOTHILL_DECLARE_ROW(SoftmaxGradFront)

#define FOOTHILL_FLAGS                                                                \
  bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
       fhk::SoftmaxConfigBits config = SOFTMAX_DEFAULT_CFG, class U
#define FOOTHILL_TENSORS                                                        \
  const LocalTensor<T>&dst, const LocalTensor<U>&sum, const LocalTensor<U>&max, \
      const LocalTensor<T>&src
#define FOOTHILL_FLASH_TENSORS                                               \
  FOOTHILL_TENSORS, const LocalTensor<T>&expMax, const LocalTensor<U>&inSum, \
      const LocalTensor<U>&inMax
#define FOOTHILL_SHAPE const SoftMaxShapeInfo& shape = {}
#define FOOTHILL_LAYOUT \
  fhk::softmax_layout<isDataFormatNZ>(src, shape, tiling, scratch, isBasicBlock, config)

FOOTHILL_TILED_ROUTINE((class T, FOOTHILL_FLAGS), SoftMax, (FOOTHILL_TENSORS),
                       (const SoftMaxTiling& tiling, FOOTHILL_SHAPE),
                       fhk::softmax(fhk::rows::kSoftMax, fhk::SoftmaxForm::kDivided,
                                    {fhk::operand(dst), fhk::operand(src), fhk::operand(sum),
                                     fhk::operand(max)},
                                    FOOTHILL_LAYOUT))

FOOTHILL_TILED_ROUTINE((class T, bool isReuseSource = false, bool isBasicBlock = false,
                        fhk::SoftmaxConfigBits config = SOFTMAX_DEFAULT_CFG),
                       SoftMax, (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                       (const SoftMaxTiling& tiling, FOOTHILL_SHAPE),
                       fhk::softmax(fhk::rows::kSoftMax, fhk::SoftmaxForm::kDivided,
                                    {fhk::operand(dst), fhk::operand(src)},
                                    fhk::softmax_layout<false>(src, shape, tiling, scratch,
                                                               isBasicBlock, config)))

FOOTHILL_TILED_ROUTINE(
    (class T, FOOTHILL_FLAGS), SimpleSoftMax, (FOOTHILL_TENSORS),
    (const SoftMaxTiling& tiling, FOOTHILL_SHAPE),
    fhk::softmax(
        fhk::rows::kSimpleSoftMax, fhk::SoftmaxForm::kFromEarlier,
        {fhk::operand(dst), fhk::operand(src), {}, {}, fhk::operand(sum), fhk::operand(max)},
        FOOTHILL_LAYOUT))

FOOTHILL_TILED_ROUTINE(
    (class T, bool isReuseSource = false, bool isDataFormatNZ = false, class U), LogSoftMax,
    (FOOTHILL_TENSORS), (const LogSoftMaxTiling& tiling, FOOTHILL_SHAPE),
    fhk::softmax(fhk::rows::kLogSoftMax, fhk::SoftmaxForm::kLogarithm,
                 {fhk::operand(dst), fhk::operand(src), fhk::operand(sum), fhk::operand(max)},
                 fhk::softmax_layout<isDataFormatNZ>(src, shape, tiling, scratch)))

FOOTHILL_TILED_ROUTINE(
    (class T, bool isReuseSource = false, bool isBasicBlock = false, class U), SoftmaxFlash,
    (FOOTHILL_FLASH_TENSORS), (const SoftMaxTiling& tiling, bool isUpdate = false, FOOTHILL_SHAPE),
    fhk::softmax(fhk::rows::kSoftmaxFlash, fhk::SoftmaxForm::kDivided,
                 fhk::flash_tensors(dst, sum, max, src, expMax, inSum, inMax, isUpdate),
                 fhk::softmax_layout<false>(src, shape, tiling, scratch, isBasicBlock)))

FOOTHILL_TILED_ROUTINE((class T, bool isUpdate = false, FOOTHILL_FLAGS), SoftmaxFlashV2,
                       (FOOTHILL_FLASH_TENSORS), (const SoftMaxTiling& tiling, FOOTHILL_SHAPE),
                       fhk::softmax(fhk::rows::kSoftmaxFlashV2, fhk::SoftmaxForm::kUndivided,
                                    fhk::flash_tensors(dst, sum, max, src, expMax, inSum, inMax,
                                                       isUpdate),
                                    FOOTHILL_LAYOUT))

FOOTHILL_TILED_ROUTINE(
    (class T, bool isReuseSource = false, bool isDataFormatNZ = false), SoftmaxGrad,
    (const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src),
    (const SoftMaxTiling& tiling, bool isFront = false, FOOTHILL_SHAPE),
    fhk::softmax_gradient(fhk::rows::kSoftmaxGrad, fhk::operand(dst), fhk::operand(grad),
                          fhk::operand(src), isFront,
                          fhk::softmax_layout<isDataFormatNZ>(src, shape, tiling, scratch)))

FOOTHILL_TILED_ROUTINE(
    (class T, bool isBasicBlock = false, bool isDataFormatNZ = false), SoftmaxGradFront,
    (const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src),
    (const SoftMaxTiling& tiling, FOOTHILL_SHAPE),
    fhk::softmax_gradient(fhk::rows::kSoftmaxGradFront, fhk::operand(dst), fhk::operand(grad),
                          fhk::operand(src), true,
                          fhk::softmax_layout<isDataFormatNZ>(src, shape, tiling, scratch,
                                                              isBasicBlock)))

#undef FOOTHILL_FLAGS
#undef FOOTHILL_TENSORS
#undef FOOTHILL_FLASH_TENSORS
#undef FOOTHILL_SHAPE
#undef FOOTHILL_LAYOUT

// Fills each row whose maximum has the bits `from`, and returns whether there was one.
template <class T, class U, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
FOOTHILL_INLINE bool AdjustSoftMaxRes(const LocalTensor<T>& results, const LocalTensor<U>& max,
                                      uint32_t from, fhk::Scalar<T> to,
                                      const SoftMaxShapeInfo& shape) {
  static_assert(!isDataFormatNZ, "Foothill does not support isDataFormatNZ");
  return fhk::replace_masked_rows(fhk::operand(results), fhk::operand(max), from, to.bits(),
                                  stepSizeMode, shape);
}

// The flags decide only how a device would cut up the work.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t typeSize,
                                                 uint32_t maxSumTypeSize, uint32_t workspaceBytes,
                                                 bool /*isUpdate*/ = false,
                                                 bool /*isBasicBlock*/ = false,
                                                 bool /*isDataFormatNZ*/ = false,
                                                 bool /*isFlashOutputBrc*/ = false) {
  return foothill::detail::softmax_tiling<SoftMaxTiling>(shape.srcM, shape.srcK, typeSize,
                                                         maxSumTypeSize, workspaceBytes);
}

}  // namespace AscendC
