// The vector unit's registers: the mask that Compare leaves for Select, and the latest results.
#pragma once

#include "ascendc/language/compare.h"

#pragma GCC visibility push(default)
namespace foothill::kernel {

void compare_to_register(Callee callee, const Extent& extent, const Operand& a, const Operand& b,
                         AscendC::CMPMODE mode);
void load_compare_mask(Callee callee, const Local& src);
void store_compare_mask(Callee callee, const Local& dst);
// By the mode, the register holds the bits, the scalar that stands for `b`, or the bits' address.
// In the scalar mode, `b` is the bits.
void select_with_register(Callee callee, const Extent& extent, const Operand& dst, const Operand& a,
                          const Operand& b, AscendC::SELMODE mode);

struct Reduced {
  uint64_t value_bits;
  uint64_t index;
};
// An element of no bits takes whatever type the reduction had.
Reduced latest_reduction(const char* call, bool is_sum, Element element);
uint64_t latest_kept(const char* call);
// The core's mask as a count of elements, or -1 if it is bits.
int64_t counted_by_mask(const char* call);
Local at_short_address(const char* call, uint64_t address);

template <class T>
FOOTHILL_INLINE T from_low_bits(uint64_t bits) {
  static_assert(sizeof(T) <= sizeof(bits));
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

}  // namespace foothill::kernel
#pragma GCC visibility pop

namespace AscendC {

FOOTHILL_DECLARE_ROW(SetCmpMask)
FOOTHILL_DECLARE_ROW(GetCmpMask)

template <class T, bool isSetMask = true>
FOOTHILL_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
                             fhk::Mask mask, const BinaryRepeatParams& params) {
  fhk::compare_to_register(fhk::rows::kCompare, fhk::repeated(isSetMask, mask, 1),
                           fhk::as_src0(src0, params), fhk::as_src1(src1, params), mode);
}

template <class T>
FOOTHILL_INLINE void SetCmpMask(const LocalTensor<T>& src) {
  fhk::load_compare_mask(fhk::rows::kSetCmpMask, fhk::local_of(src));
}

template <class T>
FOOTHILL_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
  fhk::store_compare_mask(fhk::rows::kGetCmpMask, fhk::local_of(dst));
}

// Both of these use the core's own mask.
template <class T, SELMODE mode>
FOOTHILL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                            const LocalTensor<T>& src1, fhk::Whole repeat,
                            const BinaryRepeatParams& params) {
  static_assert(mode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "this form of Select has two tensors");
  fhk::select_with_register(fhk::rows::kSelect, fhk::repeated(false, 0, repeat),
                            fhk::as_dst(dst, params), fhk::as_src0(src0, params),
                            fhk::as_src1(src1, params), mode);
}

template <class T, class Bits>
FOOTHILL_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits,
                            const LocalTensor<T>& src0, fhk::Whole repeat,
                            const BinaryRepeatParams& params) {
  fhk::select_with_register(fhk::rows::kSelect, fhk::repeated(false, 0, repeat),
                            fhk::as_dst(dst, params), fhk::as_src0(src0, params),
                            fhk::operand(bits), SELMODE::VSEL_TENSOR_SCALAR_MODE);
}

#define FOOTHILL_LATEST(SumName, ExtremeName)                                                   \
  template <class T>                                                                            \
  FOOTHILL_INLINE T SumName() {                                                                 \
    return fhk::from_low_bits<T>(                                                               \
        fhk::latest_reduction(#SumName, true, fhk::kElementOf<T>).value_bits);                  \
  }                                                                                             \
  template <class T>                                                                            \
  FOOTHILL_INLINE void ExtremeName(T& value, T& index) {                                        \
    const fhk::Reduced latest = fhk::latest_reduction(#ExtremeName, false, fhk::kElementOf<T>); \
    value = fhk::from_low_bits<T>(latest.value_bits);                                           \
    index = fhk::from_low_bits<T>(latest.index);                                                \
  }                                                                                             \
  template <class T>                                                                            \
  FOOTHILL_INLINE void ExtremeName(T& value) {                                                  \
    T index;                                                                                    \
    ExtremeName(value, index);                                                                  \
  }
FOOTHILL_LATEST(GetAccVal, GetReduceMaxMinCount)
FOOTHILL_LATEST(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
#undef FOOTHILL_LATEST

FOOTHILL_INLINE uint64_t GetGatherMaskRemainCount() {
  return fhk::latest_kept("GetGatherMaskRemainCount");
}

}  // namespace AscendC
