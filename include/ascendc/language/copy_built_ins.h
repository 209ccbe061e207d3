// The compiler's own copies between global memory and the Unified Buffer, on raw pointers.
#pragma once

#include "ascendc/language/copy_params.h"

namespace foothill::kernel {

// A pointer as one end of a copy. A void pointer has no type for an atomic mode to disagree with.
template <class T>
FOOTHILL_INLINE Place end_of_copy(bool is_global, const T* pointer) {
  Element element = {Type::kOther, 8};
  if constexpr (!std::is_void_v<T>) element = kElementOf<T>;
  if (is_global) return {element, true, {}, {pointer, pointer}};
  return {element, false, local_at(TPosition::VECCALC, pointer), {}};
}

// The element whose width a padded copy has in its name.
FOOTHILL_INLINE Place with_bits(Place place, int32_t bits) {
  if (place.element.bits != bits) place.element = {Type::kOther, bits};
  return place;
}

}  // namespace foothill::kernel

// Lengths and gaps count blocks. `sid` names a stream for address translation, and changes no
// value.
#define FOOTHILL_COPY(name, to_global, from_global)                                          \
  template <class To, class From>                                                            \
  FOOTHILL_INLINE void name(To* dst, const From* src, fhk::Whole /*sid*/, fhk::Whole bursts, \
                            fhk::Whole length, fhk::Whole src_gap, fhk::Whole dst_gap) {     \
    fhk::copy_blocks(fhk::end_of_copy(to_global, dst), fhk::end_of_copy(from_global, src),   \
                     {bursts.value, length.value, src_gap.value, dst_gap.value}, #name);     \
  }
FOOTHILL_COPY(copy_gm_to_ubuf, false, true)
FOOTHILL_COPY(copy_ubuf_to_gm, true, false)
FOOTHILL_COPY(copy_ubuf_to_ubuf, false, false)
#undef FOOTHILL_COPY

// The units are DataCopyPad's, and the padding has the value from set_mov_pad_val.
#define FOOTHILL_COPY(name, to_global, bits)                                                 \
  template <class To, class From>                                                            \
  FOOTHILL_INLINE void name(To* dst, const From* src, fhk::Whole /*sid*/, fhk::Whole bursts, \
                            fhk::Whole bytes, fhk::Whole left, fhk::Whole right,             \
                            fhk::Whole src_gap, fhk::Whole dst_gap) {                        \
    fhk::copy_padded(fhk::with_bits(fhk::end_of_copy(to_global, dst), bits),                 \
                     fhk::end_of_copy(!(to_global), src),                                    \
                     {{bursts.value, bytes.value, src_gap.value, dst_gap.value},             \
                      true,                                                                  \
                      false,                                                                 \
                      {false, left.value, right.value}},                                     \
                     #name);                                                                 \
  }
FOOTHILL_COPY(copy_gm_to_ubuf_align_b8, false, 8)
FOOTHILL_COPY(copy_gm_to_ubuf_align_b16, false, 16)
FOOTHILL_COPY(copy_gm_to_ubuf_align_b32, false, 32)
FOOTHILL_COPY(copy_ubuf_to_gm_align_b8, true, 8)
FOOTHILL_COPY(copy_ubuf_to_gm_align_b16, true, 16)
FOOTHILL_COPY(copy_ubuf_to_gm_align_b32, true, 32)
#undef FOOTHILL_COPY

FOOTHILL_INLINE void set_mov_pad_val(fhk::Whole bits) { fhk::set_pad_value(bits.value); }

// These are templates so that an author's own function of the same name wins.
#define FOOTHILL_ATOMIC(name, ...) \
  template <class = void>          \
  FOOTHILL_INLINE void name() {    \
    __VA_ARGS__;                   \
  }
#define FOOTHILL_ATOMIC_TYPE(name, T) \
  FOOTHILL_ATOMIC(name, fhk::set_atomic_type(#name, fhk::kElementOf<T>))
#define FOOTHILL_ATOMIC_OPERATION(name, how) \
  FOOTHILL_ATOMIC(name, fhk::set_atomic_operation(#name, fhk::Atomic::how))
FOOTHILL_ATOMIC(set_atomic_none, fhk::set_atomic(fhk::Atomic::kNone, {}))
FOOTHILL_ATOMIC_OPERATION(set_atomic_add, kAdd)
FOOTHILL_ATOMIC_OPERATION(set_atomic_max, kMax)
FOOTHILL_ATOMIC_OPERATION(set_atomic_min, kMin)
FOOTHILL_ATOMIC_TYPE(set_atomic_s8, int8_t)
FOOTHILL_ATOMIC_TYPE(set_atomic_s16, int16_t)
FOOTHILL_ATOMIC_TYPE(set_atomic_s32, int32_t)
FOOTHILL_ATOMIC_TYPE(set_atomic_f16, half)
FOOTHILL_ATOMIC_TYPE(set_atomic_bf16, bfloat16_t)
FOOTHILL_ATOMIC_TYPE(set_atomic_f32, float)
#undef FOOTHILL_ATOMIC_OPERATION
#undef FOOTHILL_ATOMIC_TYPE
#undef FOOTHILL_ATOMIC
