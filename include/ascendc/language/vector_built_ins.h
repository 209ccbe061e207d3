// The device compiler's vector built-ins. Each is a typed call's repeat form on raw pointers into
// the Unified Buffer, with the core's own mask. Strides count blocks.
#pragma once

#include "ascendc/language/arithmetic.h"
#include "ascendc/language/rearrange.h"
#include "ascendc/language/reductions.h"
#include "ascendc/language/registers.h"
#include "ascendc/language/scatter.h"
#include "ascendc/language/transposes.h"

namespace foothill::kernel {

FOOTHILL_INLINE Local in_ub(const void* pointer) { return local_at(TPosition::VECCALC, pointer); }

template <class T>
FOOTHILL_INLINE Operand in_ub(T* pointer, Whole block_stride, Whole repeat_stride) {
  return {kElementOf<T>, in_ub(pointer), block_stride.value, repeat_stride.value};
}

constexpr Extent under_mask(Whole repeat) { return repeated(false, 0, repeat); }

// The types that the names of the conversions spell.
namespace spelt {
using f16 = half;
using bf16 = bfloat16_t;
using f32 = float;
using s4 = void;
using s8 = int8_t;
using u8 = uint8_t;
using s16 = int16_t;
using s32 = int32_t;
using s64 = int64_t;
}  // namespace spelt

template <class T>
FOOTHILL_INLINE Operand converted(T* pointer, Whole block_stride, Whole repeat_stride) {
  if constexpr (std::is_void_v<T>) {
    return in_ub(static_cast<const int4b_t*>(pointer), block_stride, repeat_stride);
  } else {
    return in_ub(pointer, block_stride, repeat_stride);
  }
}

}  // namespace foothill::kernel

#define FOOTHILL_SPELT(name, Row) \
  { fhk::rows::k##Row, #name }
#define FOOTHILL_TWO_STRIDES \
  fhk::Whole repeat, fhk::Whole dstBlk, fhk::Whole srcBlk, fhk::Whole dstRep, fhk::Whole srcRep
#define FOOTHILL_THREE_STRIDES                                                                     \
  fhk::Whole repeat, fhk::Whole dstBlk, fhk::Whole src0Blk, fhk::Whole src1Blk, fhk::Whole dstRep, \
      fhk::Whole src0Rep, fhk::Whole src1Rep
#define FOOTHILL_DST fhk::in_ub(dst, dstBlk, dstRep)
#define FOOTHILL_SRC fhk::in_ub(src, srcBlk, srcRep)
#define FOOTHILL_SOURCES fhk::in_ub(src0, src0Blk, src0Rep), fhk::in_ub(src1, src1Blk, src1Rep)

#define FOOTHILL_UNARY(name, Row, function)                                                        \
  template <class T>                                                                               \
  FOOTHILL_INLINE void name(T* dst, const T* src, FOOTHILL_TWO_STRIDES) {                          \
    fhk::function(FOOTHILL_SPELT(name, Row), fhk::under_mask(repeat), FOOTHILL_DST, FOOTHILL_SRC); \
  }

// `Source` is the type of the sources. The rest declares the template's types.
#define FOOTHILL_BINARY_OF(name, Row, function, Source, ...)                        \
  template <__VA_ARGS__>                                                            \
  FOOTHILL_INLINE void name(T* dst, const Source* src0, const Source* src1,         \
                            FOOTHILL_THREE_STRIDES) {                               \
    fhk::function(FOOTHILL_SPELT(name, Row), fhk::under_mask(repeat), FOOTHILL_DST, \
                  FOOTHILL_SOURCES);                                                \
  }

#define FOOTHILL_WITH_SCALAR_OF(name, Row, Source, ...)                                        \
  template <__VA_ARGS__>                                                                       \
  FOOTHILL_INLINE void name(T* dst, const Source* src, fhk::Scalar<Source> scalar,             \
                            FOOTHILL_TWO_STRIDES) {                                            \
    fhk::apply(FOOTHILL_SPELT(name, Row), fhk::under_mask(repeat), FOOTHILL_DST, FOOTHILL_SRC, \
               scalar.operand());                                                              \
  }

#define FOOTHILL_BINARY(name, Row) FOOTHILL_BINARY_OF(name, Row, apply, T, class T)
#define FOOTHILL_WITH_SCALAR(name, Row) FOOTHILL_WITH_SCALAR_OF(name, Row, T, class T)

FOOTHILL_UNARY(vabs, Abs, apply)
FOOTHILL_UNARY(vexp, Exp, apply)
FOOTHILL_UNARY(vln, Ln, apply)
FOOTHILL_UNARY(vsqrt, Sqrt, apply)
FOOTHILL_UNARY(vrsqrt, Rsqrt, apply)
FOOTHILL_UNARY(vrec, Reciprocal, apply)
FOOTHILL_UNARY(vrelu, Relu, apply)
FOOTHILL_UNARY(vnot, Not, apply_logic)
FOOTHILL_UNARY(vcopy, Copy, move_lanes)

FOOTHILL_BINARY(vadd, Add)
FOOTHILL_BINARY(vsub, Sub)
FOOTHILL_BINARY(vmul, Mul)
FOOTHILL_BINARY(vdiv, Div)
FOOTHILL_BINARY(vmax, Max)
FOOTHILL_BINARY(vmin, Min)
FOOTHILL_BINARY(vaddrelu, AddRelu)
FOOTHILL_BINARY(vsubrelu, SubRelu)
FOOTHILL_BINARY(vmadd, FusedMulAdd)
FOOTHILL_BINARY(vmaddrelu, FusedMulAddRelu)
FOOTHILL_BINARY_OF(vmla, MulAddDst, apply, U, class T, class U)
FOOTHILL_BINARY_OF(vand, And, apply_logic, T, class T)
FOOTHILL_BINARY_OF(vor, Or, apply_logic, T, class T)

FOOTHILL_WITH_SCALAR(vadds, Adds)
FOOTHILL_WITH_SCALAR(vmuls, Muls)
FOOTHILL_WITH_SCALAR(vmaxs, Maxs)
FOOTHILL_WITH_SCALAR(vmins, Mins)
FOOTHILL_WITH_SCALAR(vlrelu, LeakyRelu)
FOOTHILL_WITH_SCALAR(vshl, ShiftLeft)
FOOTHILL_WITH_SCALAR(vshr, ShiftRight)
FOOTHILL_WITH_SCALAR_OF(vaxpy, Axpy, U, class T, class U)

template <class T>
FOOTHILL_INLINE void vshr(T* dst, const T* src, fhk::Scalar<T> bits, FOOTHILL_TWO_STRIDES,
                          bool round) {
  fhk::apply({round ? fhk::rows::kShiftRightRounding : fhk::rows::kShiftRight, "vshr"},
             fhk::under_mask(repeat), FOOTHILL_DST, FOOTHILL_SRC, bits.operand());
}

// It has no source for the source's strides to apply to.
template <class T>
FOOTHILL_INLINE void vector_dup(T* dst, fhk::Scalar<T> scalar, fhk::Whole repeat, fhk::Whole dstBlk,
                                fhk::Whole /*srcBlk*/, fhk::Whole dstRep, fhk::Whole /*srcRep*/) {
  fhk::move_lanes(FOOTHILL_SPELT(vector_dup, Duplicate), fhk::under_mask(repeat), FOOTHILL_DST,
                  scalar.operand());
}

// A name's last letter is its rounding. These are templates only to be quick to compile.
#define FOOTHILL_CONVERSION_NAMED(name, from, to, mode)                                 \
  template <class = void>                                                               \
  FOOTHILL_INLINE void name(fhk::spelt::to* dst, const fhk::spelt::from* src,           \
                            FOOTHILL_TWO_STRIDES) {                                     \
    fhk::cast(FOOTHILL_SPELT(name, Cast), fhk::under_mask(repeat),                      \
              fhk::converted(dst, dstBlk, dstRep), fhk::converted(src, srcBlk, srcRep), \
              fhk::RoundMode::CAST_##mode);                                             \
  }
#define FOOTHILL_CONVERSION(from, to, letter, mode) \
  FOOTHILL_CONVERSION_NAMED(vconv_##from##2##to##letter, from, to, mode)
#define FOOTHILL_PLAIN(from, to) FOOTHILL_CONVERSION(from, to, , NONE)
#define FOOTHILL_ROUNDED(from, to)        \
  FOOTHILL_CONVERSION(from, to, r, RINT)  \
  FOOTHILL_CONVERSION(from, to, a, ROUND) \
  FOOTHILL_CONVERSION(from, to, f, FLOOR) \
  FOOTHILL_CONVERSION(from, to, c, CEIL)  \
  FOOTHILL_CONVERSION(from, to, z, TRUNC)

FOOTHILL_PLAIN(f32, f16)
FOOTHILL_PLAIN(f16, f32)
FOOTHILL_PLAIN(bf16, f32)
FOOTHILL_PLAIN(s16, f32)
FOOTHILL_PLAIN(f16, s4)
FOOTHILL_PLAIN(f16, s8)
FOOTHILL_PLAIN(f16, u8)
FOOTHILL_PLAIN(s4, f16)
FOOTHILL_PLAIN(s8, f16)
FOOTHILL_PLAIN(u8, f16)
FOOTHILL_PLAIN(s16, f16)
FOOTHILL_PLAIN(s32, f32)
FOOTHILL_PLAIN(s32, s16)
FOOTHILL_PLAIN(s32, s64)
FOOTHILL_PLAIN(s64, s32)
FOOTHILL_ROUNDED(f32, f16)
FOOTHILL_ROUNDED(f32, bf16)
FOOTHILL_ROUNDED(f32, f32)
FOOTHILL_ROUNDED(f32, s16)
FOOTHILL_ROUNDED(f32, s32)
FOOTHILL_ROUNDED(f32, s64)
FOOTHILL_ROUNDED(f16, s4)
FOOTHILL_ROUNDED(f16, s8)
FOOTHILL_ROUNDED(f16, u8)
FOOTHILL_ROUNDED(f16, s16)
FOOTHILL_ROUNDED(f16, s32)
FOOTHILL_ROUNDED(bf16, s32)
FOOTHILL_ROUNDED(s16, f16)
FOOTHILL_ROUNDED(s32, f32)
FOOTHILL_ROUNDED(s64, f32)
FOOTHILL_CONVERSION(f32, f16, o, ODD)
FOOTHILL_CONVERSION_NAMED(vconv_deq, s32, f16, NONE)

// Bits follow one another, whatever dst's strides are.
#define FOOTHILL_COMPARISON(letters, mode)                                                         \
  template <class T, class Bits>                                                                   \
  FOOTHILL_INLINE void vcmpv_##letters(Bits* dst, const T* src0, const T* src1, fhk::Whole repeat, \
                                       fhk::Whole /*dstBlk*/, fhk::Whole src0Blk,                  \
                                       fhk::Whole src1Blk, fhk::Whole /*dstRep*/,                  \
                                       fhk::Whole src0Rep, fhk::Whole src1Rep) {                   \
    fhk::compare(FOOTHILL_SPELT(vcmpv_##letters, Compare), fhk::under_mask(repeat),                \
                 fhk::in_ub(dst), FOOTHILL_SOURCES, AscendC::CMPMODE::mode);                       \
  }                                                                                                \
  template <class T, class Bits>                                                                   \
  FOOTHILL_INLINE void vcmpvs_##letters(                                                           \
      Bits* dst, const T* src, fhk::Scalar<T> scalar, fhk::Whole repeat, fhk::Whole /*dstBlk*/,    \
      fhk::Whole srcBlk, fhk::Whole /*dstRep*/, fhk::Whole srcRep) {                               \
    fhk::compare(FOOTHILL_SPELT(vcmpvs_##letters, CompareScalar), fhk::under_mask(repeat),         \
                 fhk::in_ub(dst), FOOTHILL_SRC, scalar.operand(), AscendC::CMPMODE::mode);         \
  }                                                                                                \
  template <class T>                                                                               \
  FOOTHILL_INLINE void vcmp_##letters(                                                             \
      const T* src0, const T* src1, fhk::Whole repeat, fhk::Whole /*dstBlk*/, fhk::Whole src0Blk,  \
      fhk::Whole src1Blk, fhk::Whole /*dstRep*/, fhk::Whole src0Rep, fhk::Whole src1Rep) {         \
    fhk::compare_to_register(FOOTHILL_SPELT(vcmp_##letters, Compare), fhk::under_mask(repeat),     \
                             FOOTHILL_SOURCES, AscendC::CMPMODE::mode);                            \
  }

FOOTHILL_COMPARISON(lt, LT)
FOOTHILL_COMPARISON(le, LE)
FOOTHILL_COMPARISON(gt, GT)
FOOTHILL_COMPARISON(ge, GE)
FOOTHILL_COMPARISON(eq, EQ)
FOOTHILL_COMPARISON(ne, NE)

// `mode` is a SELMODE's number. In mode 1, src1 is the bits.
template <class T>
FOOTHILL_INLINE void vsel(T* dst, const T* src0, const void* src1, FOOTHILL_THREE_STRIDES,
                          fhk::Whole mode = 0) {
  fhk::select_with_register(FOOTHILL_SPELT(vsel, Select), fhk::under_mask(repeat), FOOTHILL_DST,
                            fhk::in_ub(src0, src0Blk, src0Rep),
                            fhk::in_ub(static_cast<const T*>(src1), src1Blk, src1Rep),
                            static_cast<AscendC::SELMODE>(mode.value));
}

// The numbers are ReduceOrder's.
enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define FOOTHILL_REDUCTION_STRIDES \
  fhk::Whole repeat, fhk::Whole dstRep, fhk::Whole srcBlk, fhk::Whole srcRep
#define FOOTHILL_PARTIAL(name, Row, how, group)                                           \
  template <class T>                                                                      \
  FOOTHILL_INLINE void name(T* dst, const T* src, FOOTHILL_REDUCTION_STRIDES) {           \
    fhk::reduce_groups(FOOTHILL_SPELT(name, Row), fhk::Reduction::how, fhk::Group::group, \
                       fhk::under_mask(repeat), fhk::in_ub(dst, 1, dstRep), FOOTHILL_SRC, \
                       AscendC::ReduceOrder::ORDER_ONLY_VALUE);                           \
  }
#define FOOTHILL_EXTREME(name, Row, how)                                                    \
  template <class T>                                                                        \
  FOOTHILL_INLINE void name(T* dst, const T* src, FOOTHILL_REDUCTION_STRIDES,               \
                            Order_t order = VALUE_INDEX) {                                  \
    fhk::reduce_groups(FOOTHILL_SPELT(name, Row), fhk::Reduction::how, fhk::Group::kRepeat, \
                       fhk::under_mask(repeat), fhk::in_ub(dst, 1, dstRep), FOOTHILL_SRC,   \
                       static_cast<AscendC::ReduceOrder>(order));                           \
  }

FOOTHILL_PARTIAL(vcgadd, BlockReduceSum, kSum, kBlock)
FOOTHILL_PARTIAL(vcgmax, BlockReduceMax, kMax, kBlock)
FOOTHILL_PARTIAL(vcgmin, BlockReduceMin, kMin, kBlock)
FOOTHILL_PARTIAL(vcpadd, PairReduceSum, kSum, kPair)
FOOTHILL_EXTREME(vcmax, WholeReduceMax, kMax)
FOOTHILL_EXTREME(vcmin, WholeReduceMin, kMin)

// With `accumulates`, the sum of all repeats goes to get_acc_val, and nothing to dst.
template <class T>
FOOTHILL_INLINE void vcadd(T* dst, const T* src, FOOTHILL_REDUCTION_STRIDES,
                           bool accumulates = false) {
  fhk::Operand sums = fhk::in_ub(dst, 1, dstRep);
  sums.is_scalar = accumulates;
  fhk::reduce_groups(FOOTHILL_SPELT(vcadd, WholeReduceSum), fhk::Reduction::kSum,
                     fhk::Group::kRepeat, fhk::under_mask(repeat), sums, FOOTHILL_SRC,
                     AscendC::ReduceOrder::ORDER_ONLY_VALUE);
}

template <class T>
FOOTHILL_INLINE void vbrcb(T* dst, const T* src, fhk::Whole dstBlk, fhk::Whole dstRep,
                           fhk::Whole repeat) {
  fhk::spread_to_blocks(FOOTHILL_SPELT(vbrcb, Brcb), FOOTHILL_DST, fhk::in_ub(src), repeat.value);
}

// In these two, `base` is the source's address.
template <class T>
FOOTHILL_INLINE void vgather(T* dst, const uint32_t* offsets, uint64_t base, fhk::Whole dstRep,
                             fhk::Whole repeat) {
  fhk::gather(fhk::under_mask(repeat), fhk::in_ub(dst, 1, dstRep),
              fhk::at_short_address("vgather", base), fhk::in_ub(offsets), 0);
}

template <class T>
FOOTHILL_INLINE void vgatherb(T* dst, const uint32_t* offsets, uint64_t base, fhk::Whole dstRep,
                              fhk::Whole dstBlk, fhk::Whole repeat) {
  fhk::gather_blocks(FOOTHILL_SPELT(vgatherb, Gatherb), FOOTHILL_DST,
                     fhk::at_short_address("vgatherb", base), fhk::in_ub(offsets), repeat.value);
}

// Pattern 0 takes `bits`. The others are GatherMask's.
template <class T>
FOOTHILL_INLINE void vreducev2(T* dst, const T* src, const void* bits, fhk::Whole repeat,
                               fhk::Whole srcBlk, fhk::Whole pattern, fhk::Whole srcRep,
                               fhk::Whole bitsRep) {
  const int64_t count = fhk::counted_by_mask("vreducev2");
  const fhk::Operand chooser = pattern.value == 0
                                   ? fhk::in_ub(static_cast<const T*>(bits), 1, bitsRep)
                                   : fhk::Scalar<int64_t>(pattern.value).operand();
  fhk::compact(fhk::in_ub(dst), FOOTHILL_SRC,
               {chooser, count >= 0, count >= 0 ? count : 0, repeat.value});
}

template <class T>
FOOTHILL_INLINE void vtranspose(T* dst, const T* src) {
  fhk::transpose_images(FOOTHILL_SPELT(vtranspose, Transpose), fhk::in_ub(dst),
                        fhk::in_ub(src, 1, 8), {});
}

template <class T>
FOOTHILL_INLINE void vbitsort(T* dst, const T* values, const uint32_t* indices, fhk::Whole repeat) {
  fhk::sort(FOOTHILL_SPELT(vbitsort, Sort32), fhk::in_ub(dst), fhk::in_ub(values, 1, 8),
            fhk::in_ub(indices), repeat.value, false);
}

FOOTHILL_INLINE void set_vector_mask(fhk::Whole high, fhk::Whole low) {
  fhk::set_mask(high.value, low.value);
}
FOOTHILL_INLINE void set_mask_norm() { AscendC::SetMaskNorm(); }
FOOTHILL_INLINE void set_mask_count() { AscendC::SetMaskCount(); }
FOOTHILL_INLINE void set_deqscale(half scale) { AscendC::SetDeqScale(scale); }
FOOTHILL_INLINE void set_cmpmask(const void* src) {
  fhk::load_compare_mask(FOOTHILL_SPELT(set_cmpmask, SetCmpMask), fhk::in_ub(src));
}
FOOTHILL_INLINE void get_cmpmask(void* dst) {
  fhk::store_compare_mask(FOOTHILL_SPELT(get_cmpmask, GetCmpMask), fhk::in_ub(dst));
}

// A value's bits are the low ones, and its index is in the high 32.
FOOTHILL_INLINE int64_t get_acc_val() {
  return fhk::latest_reduction("get_acc_val", true, {}).value_bits;
}
FOOTHILL_INLINE int64_t get_max_min_cnt() {
  const fhk::Reduced latest = fhk::latest_reduction("get_max_min_cnt", false, {});
  return latest.index << 32 | latest.value_bits;
}
FOOTHILL_INLINE int64_t get_rsvd_cnt() { return fhk::latest_kept("get_rsvd_cnt"); }

#undef FOOTHILL_SPELT
#undef FOOTHILL_TWO_STRIDES
#undef FOOTHILL_THREE_STRIDES
#undef FOOTHILL_DST
#undef FOOTHILL_SRC
#undef FOOTHILL_SOURCES
#undef FOOTHILL_UNARY
#undef FOOTHILL_BINARY_OF
#undef FOOTHILL_WITH_SCALAR_OF
#undef FOOTHILL_BINARY
#undef FOOTHILL_WITH_SCALAR
#undef FOOTHILL_CONVERSION_NAMED
#undef FOOTHILL_CONVERSION
#undef FOOTHILL_PLAIN
#undef FOOTHILL_ROUNDED
#undef FOOTHILL_COMPARISON
#undef FOOTHILL_REDUCTION_STRIDES
#undef FOOTHILL_PARTIAL
#undef FOOTHILL_EXTREME
