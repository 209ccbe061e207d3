// Routines that scale a matrix by smaller ones: quantising, its two inverses, and dropout.
#pragma once

#include "ascendc/language/routine_forms.h"

#pragma GCC visibility push(default)
namespace foothill::kernel {

// A scalar, or a matrix of which each element serves an equal part of a larger one.
struct Spread {
  const char* name;
  Operand operand;
  Matrix shape = {1, 1, 1};
};

// Runs the row's formula on the source and two such factors.
void apply_spread(Callee callee, const Operand& dst, int64_t dst_pitch, const Spread& src,
                  const Spread& b, const Spread& c);
// `count` elements as rows of `columns`, which must divide it.
Matrix rows_of(const char* call, int64_t count, int64_t columns);

template <class T>
FOOTHILL_INLINE Spread one_value(const char* name, Scalar<T> value) {
  return {name, value.operand()};
}
FOOTHILL_INLINE Spread for_each_column(const char* name, const Operand& operand, int64_t columns) {
  return {name, operand, {1, operand.is_scalar ? 1 : columns, columns}};
}

}  // namespace foothill::kernel
#pragma GCC visibility pop

namespace AscendC {

FOOTHILL_DECLARE_ROW(AscendQuant)
FOOTHILL_DECLARE_ROW(AscendDequant)
FOOTHILL_DECLARE_ROW(AscendAntiQuant)
FOOTHILL_DECLARE_ROW(DropOut)

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

// `m` rows that lie `n` elements apart. The first `calCount` of each are scaled.
struct DequantParams {
  constexpr DequantParams() = default;
  constexpr DequantParams(fhk::Whole rows, fhk::Whole pitch, fhk::Whole columns)
      : m(rows.value), n(pitch.value), calCount(columns.value) {}

  int64_t m = 0;
  int64_t n = 0;
  int64_t calCount = 0;
};

// A shape that is left at 0 follows from its tensor's size.
struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

// `maskLastAxis` counts bytes.
struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

}  // namespace AscendC

namespace foothill::kernel {

FOOTHILL_INLINE void quantise(const Operand& dst, const Operand& src, const Operand& scale,
                              const Operand& offset, Whole scales, Whole offsets, Whole count) {
  const Matrix shape = rows_of("AscendQuant", count.value, scales.value);
  if (!offset.is_scalar && offsets.value != scales.value)
    fail_assertion("offsetCount equals scaleCount");
  apply_spread(rows::kAscendQuant, dst, shape.pitch, {"src", src, shape},
               for_each_column("scale", scale, shape.columns),
               for_each_column("offset", offset, shape.columns));
}

// Each row of dst takes whole blocks.
template <class T>
FOOTHILL_INLINE void dequantise(const AscendC::LocalTensor<T>& dst, const Operand& src,
                                const Operand& scale, AscendC::DequantParams params,
                                AscendC::DeQuantMode mode) {
  constexpr int64_t kBlock = AscendC::ONE_BLK_SIZE / sizeof(T);
  if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 &&
      params.calCount > 0 && params.calCount % kBlock == 0 && params.n % params.calCount == 0)
    params = {params.n / params.calCount, params.calCount, params.calCount};
  apply_spread(rows::kAscendDequant, operand(dst), (params.n + kBlock - 1) / kBlock * kBlock,
               {"src", src, {params.m, params.calCount, params.n}},
               for_each_column("deqScale", scale, params.calCount), one_value<float>("", 0));
}

// With `transposed`, K is the length of a row of src. Otherwise it is the number of rows.
template <bool transposed, class Quantised, class T>
FOOTHILL_INLINE void expand(const AscendC::LocalTensor<T>& dst,
                            const AscendC::LocalTensor<Quantised>& src, const Operand& offset,
                            const Operand& scale, Whole k,
                            const AscendC::AntiQuantShapeInfo& shapes) {
  const int64_t n = rows_of("AscendAntiQuant", src.GetSize(), k.value).rows;
  const auto oriented = [n](int64_t along_k) {
    return transposed ? Matrix{n, along_k, along_k} : Matrix{along_k, n, n};
  };
  const auto factor = [&](const char* name, const Operand& values, int64_t height, int64_t width) {
    if (values.is_scalar) return Spread{name, values};
    if (height != 0 || width != 0) return Spread{name, values, {height, width, width}};
    const int64_t groups = n > 0 ? values.tensor.bytes / static_cast<int64_t>(sizeof(T)) / n : 1;
    return Spread{name, values, oriented(groups > 0 ? groups : 1)};
  };
  const Matrix shape = oriented(k.value);
  apply_spread(rows::kAscendAntiQuant, operand(dst), shape.pitch, {"src", operand(src), shape},
               factor("scale", scale, shapes.scaleHeight, shapes.scaleWidth),
               factor("offset", offset, shapes.offsetHeight, shapes.offsetWidth));
}

// Modes 1 and 2 have a byte for each element, and 3 and 4 a bit. Mode 0 goes by the shape.
template <uint32_t mode>
FOOTHILL_INLINE void drop_out(const Operand& dst, const Operand& src, Operand mask, float keep,
                              const AscendC::DropOutShapeInfo& info) {
  static_assert(mode <= 4, "dropOutMode is from 0 to 4");
  const bool has_bits = mode == 0 ? info.maskLastAxis < info.srcLastAxis : mode >= 3;
  if (has_bits) mask.element = {Type::kBool, 1};
  if (!(keep > 0 && keep <= 1)) fail_assertion("keepProb is above 0 and at most 1");
  apply_spread(
      rows::kDropOut, dst, info.srcLastAxis,
      {"src", src, {info.firstAxis, info.srcLastAxis, info.srcLastAxis}},
      {"mask",
       mask,
       {info.firstAxis, info.srcLastAxis, int64_t{info.maskLastAxis} * (has_bits ? 8 : 1)}},
      one_value<float>("keepProb", keep));
}

}  // namespace foothill::kernel

namespace AscendC {

#define FOOTHILL_QUANT_TYPES (class T, bool isReuseSource = false)
#define FOOTHILL_QUANT_TENSORS const LocalTensor<int8_t>&dst, const LocalTensor<T>&src
#define FOOTHILL_QUANT(after, ...)                                                            \
  FOOTHILL_AROUND_SCRATCH(AscendQuant, FOOTHILL_QUANT_TYPES, (FOOTHILL_QUANT_TENSORS), after, \
                          fhk::quantise(fhk::operand(dst), fhk::operand(src), __VA_ARGS__))

FOOTHILL_QUANT((fhk::Scalar<float> scale, fhk::Scalar<float> offset, fhk::Whole count),
               scale.operand(), offset.operand(), count, count, count)
FOOTHILL_QUANT((fhk::Scalar<float> scale, fhk::Scalar<float> offset), scale.operand(),
               offset.operand(), src.GetSize(), src.GetSize(), src.GetSize())
FOOTHILL_QUANT((const LocalTensor<T>& scale, fhk::Scalar<T> offset, fhk::Whole scaleCount,
                fhk::Whole count),
               fhk::operand(scale), offset.operand(), scaleCount, scaleCount, count)
FOOTHILL_QUANT((const LocalTensor<T>& scale, fhk::Scalar<T> offset), fhk::operand(scale),
               offset.operand(), scale.GetSize(), scale.GetSize(), src.GetSize())
FOOTHILL_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset, fhk::Whole scaleCount,
                fhk::Whole offsetCount, fhk::Whole count),
               fhk::operand(scale), fhk::operand(offset), scaleCount, offsetCount, count)
FOOTHILL_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset), fhk::operand(scale),
               fhk::operand(offset), scale.GetSize(), offset.GetSize(), src.GetSize())

#define FOOTHILL_DEQUANT_TYPES \
  (class T, class Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW)
#define FOOTHILL_DEQUANT_TENSORS const LocalTensor<T>&dst, const LocalTensor<int32_t>&src

FOOTHILL_AROUND_SCRATCH(AscendDequant, FOOTHILL_DEQUANT_TYPES,
                        (FOOTHILL_DEQUANT_TENSORS, const LocalTensor<Scale>& deqScale),
                        (const DequantParams& params),
                        fhk::dequantise(dst, fhk::operand(src), fhk::operand(deqScale), params,
                                        mode))
FOOTHILL_AROUND_SCRATCH(AscendDequant, FOOTHILL_DEQUANT_TYPES,
                        (FOOTHILL_DEQUANT_TENSORS, Scale deqScale), (const DequantParams& params),
                        fhk::dequantise(dst, fhk::operand(src),
                                        fhk::Scalar<Scale>(deqScale).operand(), params, mode))
FOOTHILL_COUNTED_OR_WHOLE(AscendDequant, FOOTHILL_DEQUANT_TYPES,
                          (FOOTHILL_DEQUANT_TENSORS, const LocalTensor<Scale>& deqScale), deqScale,
                          const fhk::Matrix shape = fhk::rows_of("AscendDequant", src.GetSize(),
                                                                 deqScale.GetSize());
                          fhk::dequantise(dst, fhk::operand(src), fhk::operand(deqScale),
                                          {shape.rows, shape.pitch, count}, mode))

#define FOOTHILL_ANTI_QUANT(offset_operand, ...)                                   \
  FOOTHILL_AROUND_SCRATCH(                                                         \
      AscendAntiQuant, (class Quantised, class T, bool isTranspose),               \
      (const LocalTensor<T>& dst, const LocalTensor<Quantised>& src, __VA_ARGS__), \
      (fhk::Whole k, const AntiQuantShapeInfo& shapes = {}),                       \
      fhk::expand<isTranspose>(dst, src, offset_operand, scale.value, k, shapes))

FOOTHILL_ANTI_QUANT(offset.value, fhk::TensorOrScalar<T> offset, fhk::TensorOrScalar<T> scale)
FOOTHILL_ANTI_QUANT(fhk::Scalar<T>(0).operand(), fhk::TensorOrScalar<T> scale)

FOOTHILL_AROUND_SCRATCH(DropOut, (class T, bool isInitBitMode = false, uint32_t dropOutMode = 0),
                        (const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>& mask),
                        (float keepProb, const DropOutShapeInfo& info),
                        fhk::drop_out<dropOutMode>(fhk::operand(dst), fhk::operand(src),
                                                   fhk::operand(mask), keepProb, info))

#undef FOOTHILL_QUANT_TYPES
#undef FOOTHILL_QUANT_TENSORS
#undef FOOTHILL_QUANT
#undef FOOTHILL_DEQUANT_TYPES
#undef FOOTHILL_DEQUANT_TENSORS
#undef FOOTHILL_ANTI_QUANT

}  // namespace AscendC
