// Vector calls that compute and then convert to a narrower type.
#pragma once

#include "ascendc/language/repeats.h"

#pragma GCC visibility push(default)
namespace foothill::kernel {

void apply_and_narrow(Callee callee, const Extent& extent, const Operand& dst, const Operand& a,
                      const Operand& b);
void cast_quantised(Callee callee, const Extent& extent, const Operand& dst, const Operand& src,
                    bool uses_table, bool to_upper_half);
void set_quantisation(uint64_t word);
void set_quantisation_table(const Local& table, const uint64_t (&words)[16]);

// The scale's bits, then the offset in nine bits from bit 37, and whether the result is signed.
FOOTHILL_INLINE uint64_t quantisation_word(float scale, int64_t offset, bool is_signed) {
  if (offset < -256 || offset > 255) fail_assertion("SetDeqScale's offset is from -256 to 255");
  return Scalar<float>(scale).bits() | (static_cast<uint64_t>(offset) & 0x1FF) << 37 |
         uint64_t{is_signed} << 46;
}

}  // namespace foothill::kernel
#pragma GCC visibility pop

namespace AscendC {

#define FOOTHILL_NARROWING_FORMS(Name, To, From, ...)                                         \
  template <__VA_ARGS__>                                                                      \
  FOOTHILL_INLINE void Name(const LocalTensor<To>& dst, const LocalTensor<From>& src0,        \
                            const LocalTensor<From>& src1, fhk::Whole count) {                \
    fhk::apply_and_narrow(fhk::rows::k##Name, fhk::counted(count), fhk::operand(dst),         \
                          fhk::operand(src0), fhk::operand(src1));                            \
  }                                                                                           \
  template <__VA_ARGS__>                                                                      \
  FOOTHILL_INLINE void Name(const LocalTensor<To>& dst, const LocalTensor<From>& src0,        \
                            const LocalTensor<From>& src1, fhk::Mask mask, fhk::Whole repeat, \
                            const BinaryRepeatParams& params) {                               \
    fhk::apply_and_narrow(fhk::rows::k##Name, fhk::repeated(isSetMask, mask, repeat),         \
                          fhk::as_dst(dst, params), fhk::as_src0(src0, params),               \
                          fhk::as_src1(src1, params));                                        \
  }
#define FOOTHILL_NARROWING(Name) \
  FOOTHILL_DECLARE_ROW(Name)     \
  FOOTHILL_NARROWING_FORMS(Name, To, From, class To, class From, bool isSetMask = true)

FOOTHILL_NARROWING(MulCast)
FOOTHILL_NARROWING(AddReluCast)
FOOTHILL_NARROWING(SubReluCast)
FOOTHILL_NARROWING(AddDeqRelu)
FOOTHILL_NARROWING_FORMS(AddDeqRelu, half, int32_t, bool isSetMask)

#undef FOOTHILL_NARROWING_FORMS
#undef FOOTHILL_NARROWING

FOOTHILL_DECLARE_ROW(CastDeq)

// From int16_t, each block of src gives half a block of dst. `halfBlock` picks the upper half.
#define FOOTHILL_CAST_DEQ(Name)                                                                   \
  template <class To, class From, bool isVecDeq = true, bool halfBlock = true>                    \
  FOOTHILL_INLINE void Name(const LocalTensor<To>& dst, const LocalTensor<From>& src,             \
                            fhk::Whole count) {                                                   \
    fhk::cast_quantised({fhk::rows::kCastDeq, #Name}, fhk::counted(count), fhk::operand(dst),     \
                        fhk::operand(src), isVecDeq, halfBlock);                                  \
  }                                                                                               \
  template <class To, class From, bool isSetMask = true, bool isVecDeq = true,                    \
            bool halfBlock = true>                                                                \
  FOOTHILL_INLINE void Name(const LocalTensor<To>& dst, const LocalTensor<From>& src,             \
                            fhk::Mask mask, fhk::Whole repeat, const UnaryRepeatParams& params) { \
    fhk::cast_quantised({fhk::rows::kCastDeq, #Name}, fhk::repeated(isSetMask, mask, repeat),     \
                        fhk::as_dst(dst, params), fhk::as_src(src, params), isVecDeq, halfBlock); \
  }
FOOTHILL_CAST_DEQ(CastDeq)
FOOTHILL_CAST_DEQ(CastDequant)
#undef FOOTHILL_CAST_DEQ

// What CastDeq does to each lane of a block.
struct VdeqInfo {
  VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
    for (int i = 0; i < 16; ++i) {
      vdeqScale[i] = scales[i];
      vdeqOffset[i] = offsets[i];
      vdeqSignMode[i] = signModes[i];
    }
  }

  float vdeqScale[16];
  int16_t vdeqOffset[16];
  bool vdeqSignMode[16];
};

FOOTHILL_INLINE void SetDeqScale(float scale, fhk::Whole offset, bool signMode) {
  fhk::set_quantisation(fhk::quantisation_word(scale, offset.value, signMode));
}

// `table` gets 128 bytes, which CastDeq reads.
template <class T>
FOOTHILL_INLINE void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info) {
  uint64_t words[16];
  for (int i = 0; i < 16; ++i)
    words[i] = fhk::quantisation_word(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]);
  fhk::set_quantisation_table(fhk::local_of(table), words);
}

}  // namespace AscendC
