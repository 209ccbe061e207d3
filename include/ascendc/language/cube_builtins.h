// The compiler's built-ins for the cube. Each takes raw pointers, and its call's fields by
// position.
#pragma once

#include "ascendc/language/cube.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
#if !defined(__clang__) && !defined(__ARM_FP16_FORMAT_IEEE)
using __fp16 = half;
#endif
// NOLINTEND(bugprone-reserved-identifier)

enum class addr_cal_mode_t : uint8_t { inc, dec };
// Names this short would meet an author's own, so only the cube core's compilation has them.
#ifdef __DAV_C220_CUBE__
constexpr addr_cal_mode_t inc = addr_cal_mode_t::inc;
#endif

enum pad_t : int { PAD_NONE };

namespace foothill::kernel {

// Where the compiler has a type of this name, it is not half.
template <class T>
inline constexpr Element kRawElementOf =
    kElementOf<std::conditional_t<std::is_same_v<T, __fp16>, half, T>>;
template <>
inline constexpr Element kRawElementOf<void> = {Type::kOther, 8};

template <class T>
FOOTHILL_INLINE Place place_at(TPosition memory, const T* pointer,
                               Element element = kRawElementOf<T>) {
  if (memory == TPosition::GM) return {element, true, {}, {pointer, pointer}};
  return {element, false, local_at(memory, pointer), {}};
}

}  // namespace foothill::kernel

// The parameter `sid` chooses how addresses are translated, which changes no value.

#define FOOTHILL_PLAIN_COPY(name, To, From)                                                    \
  FOOTHILL_INLINE void name(void* dst, const void* src, fhk::Whole /*sid*/, fhk::Whole nBurst, \
                            fhk::Whole lenBurst, fhk::Whole srcGap, fhk::Whole dstGap,         \
                            pad_t = PAD_NONE) {                                                \
    fhk::copy_blocks(fhk::place_at(fhk::TPosition::To, dst),                                   \
                     fhk::place_at(fhk::TPosition::From, src),                                 \
                     {nBurst.value, lenBurst.value, srcGap.value, dstGap.value}, #name);       \
  }
FOOTHILL_PLAIN_COPY(copy_gm_to_cbuf, A1, GM)
FOOTHILL_PLAIN_COPY(copy_cbuf_to_gm, GM, A1)
#undef FOOTHILL_PLAIN_COPY

#define FOOTHILL_ND_TO_NZ(name, Bits)                                                              \
  FOOTHILL_INLINE void name(void* dst, const void* src, fhk::Whole /*sid*/, fhk::Whole ndNum,      \
                            fhk::Whole nValue, fhk::Whole dValue, fhk::Whole srcNdMatrixStride,    \
                            fhk::Whole srcDValue, fhk::Whole dstNzC0Stride,                        \
                            fhk::Whole dstNzNStride, fhk::Whole dstNzMatrixStride) {               \
    fhk::note_cube_work();                                                                         \
    fhk::cube::copy_nd_to_nz(#name, fhk::place_at(fhk::TPosition::A1, dst, fhk::kElementOf<Bits>), \
                             fhk::place_at(fhk::TPosition::GM, src, fhk::kElementOf<Bits>),        \
                             {ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride,  \
                              dstNzNStride, dstNzMatrixStride});                                   \
  }
FOOTHILL_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8, uint8_t)
FOOTHILL_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16, uint16_t)
FOOTHILL_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s, uint32_t)
#undef FOOTHILL_ND_TO_NZ

FOOTHILL_INLINE void copy_cbuf_to_bt(uint64_t dst, const void* src, fhk::Whole widensHalf,
                                     fhk::Whole nBurst, fhk::Whole lenBurst, fhk::Whole srcGap,
                                     fhk::Whole dstGap) {
  fhk::note_cube_work();
  fhk::cube::copy_to_table(
      "copy_cbuf_to_bt", fhk::place_at(fhk::TPosition::C2, reinterpret_cast<const float*>(dst)),
      fhk::place_at(fhk::TPosition::C1, src,
                    widensHalf.value != 0 ? fhk::kElementOf<half> : fhk::kElementOf<float>),
      {nBurst.value, lenBurst.value, srcGap.value, dstGap.value});
}

FOOTHILL_INLINE void copy_cbuf_to_fbuf(void* dst, const void* src, fhk::Whole nBurst,
                                       fhk::Whole lenBurst, fhk::Whole srcGap, fhk::Whole dstGap) {
  fhk::note_cube_work();
  fhk::cube::copy_to_table("copy_cbuf_to_fbuf", fhk::place_at(fhk::TPosition::C2PIPE2GM, dst),
                           fhk::place_at(fhk::TPosition::C1, src),
                           {nBurst.value, lenBurst.value, srcGap.value, dstGap.value});
}

// `config` packs the repeats, the blocks and the gap, 16 bits apart.
#define FOOTHILL_INTO_L1_OR_L0(memory, To)                                                  \
  template <class Value>                                                                    \
  FOOTHILL_INLINE void create_##memory##_matrix(void* dst, uint64_t config, Value value) {  \
    fhk::note_cube_work();                                                                  \
    fhk::cube::fill("create_" #memory "_matrix",                                            \
                    fhk::place_at(fhk::TPosition::To, dst, fhk::kRawElementOf<Value>),      \
                    {fhk::bit_field(config, 0, 16), fhk::bit_field(config, 16, 16), 0,      \
                     fhk::bit_field(config, 32, 16)},                                       \
                    fhk::bits_of_value(value));                                             \
  }                                                                                         \
  template <class T>                                                                        \
  FOOTHILL_INLINE void load_gm_to_##memory(                                                 \
      T* dst, const T* src, fhk::Whole start, fhk::Whole repeat, fhk::Whole srcStride,      \
      fhk::Whole dstGap, fhk::Whole /*sid*/, fhk::Whole direction = 0) {                    \
    fhk::note_cube_work();                                                                  \
    fhk::cube::load_fractals("load_gm_to_" #memory, fhk::place_at(fhk::TPosition::To, dst), \
                             fhk::place_at(fhk::TPosition::GM, src),                        \
                             {start, repeat, srcStride, 0, dstGap, false, direction});      \
  }
FOOTHILL_INTO_L1_OR_L0(cbuf, A1)
FOOTHILL_INTO_L1_OR_L0(ca, A2)
FOOTHILL_INTO_L1_OR_L0(cb, B2)
#undef FOOTHILL_INTO_L1_OR_L0

#define FOOTHILL_INTO_L0(memory, To)                                                            \
  template <class T>                                                                            \
  FOOTHILL_INLINE void load_cbuf_to_##memory(                                                   \
      T* dst, const T* src, fhk::Whole start, fhk::Whole repeat, fhk::Whole srcStride,          \
      fhk::Whole dstGap, fhk::Whole /*sid*/, fhk::Whole transposes, fhk::Whole direction = 0) { \
    fhk::note_cube_work();                                                                      \
    fhk::cube::load_fractals("load_cbuf_to_" #memory, fhk::place_at(fhk::TPosition::To, dst),   \
                             fhk::place_at(fhk::TPosition::A1, src),                            \
                             {start, repeat, srcStride, 0, dstGap, transposes, direction});     \
  }                                                                                             \
  template <class T>                                                                            \
  FOOTHILL_INLINE void load_cbuf_to_##memory##_transpose(                                       \
      T* dst, const T* src, fhk::Whole start, fhk::Whole repeat, fhk::Whole srcStride,          \
      fhk::Whole dstGap, fhk::Whole direction, fhk::Whole dstFracGap) {                         \
    fhk::note_cube_work();                                                                      \
    fhk::cube::load_transposed("load_cbuf_to_" #memory "_transpose",                            \
                               fhk::place_at(fhk::TPosition::To, dst),                          \
                               fhk::place_at(fhk::TPosition::A1, src),                          \
                               {start, repeat, srcStride, dstGap, dstFracGap, direction});      \
  }                                                                                             \
  template <class T>                                                                            \
  FOOTHILL_INLINE void img2colv2_cbuf_to_##memory(                                              \
      T* dst, const T* src, fhk::Whole kExtension, fhk::Whole mExtension, fhk::Whole kStart,    \
      fhk::Whole mStart, fhk::Whole strideW, fhk::Whole strideH, fhk::Whole filterW,            \
      fhk::Whole filterH, fhk::Whole dilationW, fhk::Whole dilationH, bool isWide, bool isTall, \
      bool transposes, bool usesRight, fhk::Whole channels) {                                   \
    fhk::note_cube_work();                                                                      \
    fhk::cube::load_image(                                                                      \
        "img2colv2_cbuf_to_" #memory, fhk::place_at(fhk::TPosition::To, dst),                   \
        fhk::place_at(fhk::TPosition::A1, src),                                                 \
        {channels.value, kExtension.value, mExtension.value, kStart.value, mStart.value,        \
         strideW.value, strideH.value, filterW.value, filterH.value, dilationW.value,           \
         dilationH.value, transposes, false, isWide, isTall, usesRight});                       \
  }
FOOTHILL_INTO_L0(ca, A2)
FOOTHILL_INTO_L0(cb, B2)
#undef FOOTHILL_INTO_L0

// `config` packs the width and the height in 16 bits each, and then the four paddings in 8.
#define FOOTHILL_SET_IMAGE(name, is_right)                                             \
  FOOTHILL_INLINE void name(fhk::Whole config) {                                       \
    uint8_t pads[4];                                                                   \
    for (int i = 0; i < 4; ++i) pads[i] = fhk::bit_field(config.value, 32 + 8 * i, 8); \
    fhk::cube::set_image(#name, is_right, fhk::bit_field(config.value, 16, 16),        \
                         fhk::bit_field(config.value, 0, 16), pads);                   \
  }
FOOTHILL_SET_IMAGE(set_fmatrix, false)
FOOTHILL_SET_IMAGE(set_fmatrix_b, true)
#undef FOOTHILL_SET_IMAGE

FOOTHILL_INLINE void set_padding(fhk::Whole bits) {
  fhk::cube::set_image_padding("set_padding", bits.value);
}

template <class C, class A, class B>
FOOTHILL_INLINE void mad(C* c, const A* a, const B* b, fhk::Whole m, fhk::Whole k, fhk::Whole n,
                         fhk::Whole unitFlag, fhk::Whole kDirectionAlign, fhk::Whole cmatrixSource,
                         fhk::Whole cmatrixInitVal) {
  fhk::note_cube_work();
  AscendC::MmadParams params(m, n, k, unitFlag, cmatrixSource, cmatrixInitVal);
  params.kDirectionAlign = kDirectionAlign.value != 0;
  fhk::cube::multiply("mad", fhk::place_at(fhk::TPosition::CO1, c),
                      fhk::place_at(fhk::TPosition::A2, a), fhk::place_at(fhk::TPosition::B2, b),
                      nullptr, params);
}
template <class C, class A, class B>
FOOTHILL_INLINE void mad(C* c, const A* a, const B* b, fhk::Whole m, fhk::Whole k, fhk::Whole n,
                         fhk::Whole cmatrixInitVal) {
  mad(c, a, b, m, k, n, 0, false, false, cmatrixInitVal);
}
FOOTHILL_INLINE void mad_s4(int32_t* c, const void* a, const void* b, fhk::Whole m, fhk::Whole k,
                            fhk::Whole n, fhk::Whole unitFlag, fhk::Whole kDirectionAlign,
                            fhk::Whole cmatrixSource, fhk::Whole cmatrixInitVal) {
  mad(c, static_cast<const int4b_t*>(a), static_cast<const int4b_t*>(b), m, k, n, unitFlag,
      kDirectionAlign, cmatrixSource, cmatrixInitVal);
}

#define FOOTHILL_FROM_L0C(name, To)                                                          \
  template <class T, class Sum>                                                              \
  FOOTHILL_INLINE void name(T* dst, const Sum* src, fhk::Whole /*sid*/, fhk::Whole nSize,    \
                            fhk::Whole mSize, fhk::Whole dstStride, fhk::Whole srcStride,    \
                            fhk::Whole unitFlag, fhk::Whole quantPre, fhk::Whole reluPre,    \
                            fhk::Whole channelSplit, fhk::Whole nz2ndEn) {                   \
    fhk::note_cube_work();                                                                   \
    AscendC::DataCopyCO12DstParams params(nSize, mSize, dstStride, srcStride,                \
                                          static_cast<QuantMode_t>(quantPre.value), reluPre, \
                                          channelSplit, nz2ndEn);                            \
    params.unitFlag = unitFlag.value;                                                        \
    fhk::cube::store_with_settings(#name, fhk::place_at(fhk::TPosition::To, dst),            \
                                   fhk::place_at(fhk::TPosition::CO1, src), params);         \
  }
FOOTHILL_FROM_L0C(copy_matrix_cc_to_gm, GM)
FOOTHILL_FROM_L0C(copy_matrix_cc_to_cbuf, A1)
#undef FOOTHILL_FROM_L0C

// `config` packs the arguments of SetFixpipeNz2ndFlag in 16 bits each.
FOOTHILL_INLINE void set_nd_para(fhk::Whole config) {
  fhk::cube::set_batch("set_nd_para", fhk::bit_field(config.value, 0, 16),
                       fhk::bit_field(config.value, 16, 16), fhk::bit_field(config.value, 32, 16));
}
FOOTHILL_INLINE void set_quant_pre(fhk::Whole scale) {
  fhk::cube::set_scale("set_quant_pre", scale.value);
}
