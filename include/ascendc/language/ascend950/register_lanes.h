// Calls that fill registers and masks, or move their lanes about.
#pragma once

#include "ascendc/language/ascend950/registers.h"

namespace AscendC {

enum class SpecialPurposeReg : uint8_t { AR };

namespace Reg {

// VLn is the first n lanes, Mn every nth, H the first half and Q the first quarter.
enum class MaskPattern : uint8_t {
  ALLF = 0,
  VL1 = 1,
  VL2 = 2,
  VL3 = 3,
  VL4 = 4,
  VL8 = 8,
  VL16 = 16,
  VL32 = 32,
  VL64 = 64,
  VL128 = 128,
  ALL,
  M3,
  M4,
  H,
  Q,
};
enum class IndexOrder : uint8_t { INCREASE_ORDER, DECREASE_ORDER };
enum class GatherMaskMode : uint8_t { NO_STORE_REG, STORE_REG };

}  // namespace Reg
}  // namespace AscendC

namespace foothill::kernel {

using AscendC::Reg::HighLowPart;

#pragma GCC visibility push(default)
void create_mask(const Lanes& mask, AscendC::Reg::MaskPattern pattern);
void enable_first_lanes(const Lanes& mask, uint32_t& remaining);
void take_cores_mask(const Lanes& mask);
void mask_from_bits(const Lanes& mask, Register* bits, int part);

// With `only`, every lane gets that one.
void copy_lanes(Callee callee, const Gate& gate, const Lanes& dst, const Lanes& src, int only = -1);
void select_lanes(Callee callee, Register* mask, const Lanes& dst, const Lanes& a, const Lanes& b);
void count_lanes(const Lanes& dst, const Lanes& first, bool falls);
void interleave_lanes(Callee callee, bool undoes, const Lanes& dst0, const Lanes& dst1,
                      const Lanes& src0, const Lanes& src1);
// To lanes of half or twice the width. `part` is the half of the narrow lanes that takes part.
void resize_lanes(Callee callee, const Lanes& dst, const Lanes& src, HighLowPart part);
void permute_lanes(const Lanes& dst, const Lanes& src, const Lanes& indices);
void squeeze_lanes(Callee callee, Register* mask, const Lanes& dst, const Lanes& src,
                   bool is_for_store);
void count_earlier_lanes(Callee callee, Register* mask, const Lanes& dst);
int64_t squeezed_bytes();
void clear_squeezed_bytes();
#pragma GCC visibility pop

}  // namespace foothill::kernel

namespace AscendC {

FOOTHILL_DECLARE_ROW(RegMove)

// AR counts the bytes that StoreUnAlign has stored from Squeeze.
template <SpecialPurposeReg>
FOOTHILL_INLINE int64_t GetSpr() {
  return fhk::squeezed_bytes();
}
template <SpecialPurposeReg>
FOOTHILL_INLINE void ClearSpr() {
  fhk::clear_squeezed_bytes();
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;
using AscendC::SpecialPurposeReg;

#define FOOTHILL_MOVE(Name) FOOTHILL_AS(RegMove, Name)

// Making masks.

template <class T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& trait = RegTraitNumOne>
FOOTHILL_INLINE MaskReg CreateMask() {
  MaskReg mask;
  fhk::create_mask(fhk::lanes_of(mask, fhk::kLaneCount<T, trait>), pattern);
  return mask;
}

// Turns on the first `remaining` lanes, and takes them from it until the vector function ends.
template <class T, const RegTrait& trait = RegTraitNumOne>
FOOTHILL_INLINE MaskReg UpdateMask(uint32_t& remaining) {
  MaskReg mask;
  fhk::enable_first_lanes(fhk::lanes_of(mask, fhk::kLaneCount<T, trait>), remaining);
  return mask;
}

// The mask that SetVectorMask set.
template <class T>
FOOTHILL_INLINE MaskReg MoveMask() {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask takes 2- and 4-byte types");
  MaskReg mask;
  fhk::take_cores_mask(fhk::lanes_of(mask, fhk::kLaneCount<T>));
  return mask;
}

// One bit of src for each lane. `part` says which run of that many bits.
template <class T = DefaultType, int16_t part, class R, class Own = fhk::IfRegister<R>>
FOOTHILL_INLINE void MaskGenWithRegTensor(MaskReg& dst, const R& src) {
  static_assert(part >= 0 && part < 8 * static_cast<int>(sizeof(Own)));
  fhk::mask_from_bits(fhk::lanes_of(dst, fhk::kLaneCount<Own>), fhk::lanes_of<T>(src).held, part);
}

// Filling registers.

template <class T = DefaultType, class S, class R, class Own = fhk::IfRegister<R>>
FOOTHILL_INLINE void Duplicate(R& dst, S scalar) {
  fhk::copy_lanes(FOOTHILL_MOVE(Duplicate), {}, fhk::lanes_of<T>(dst),
                  fhk::every_lane<Own>(scalar));
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class R,
          class Own = fhk::IfRegister<R>, class = std::enable_if_t<!std::is_same_v<S, R>>>
FOOTHILL_INLINE void Duplicate(R& dst, S scalar, const MaskReg& mask) {
  fhk::copy_lanes(FOOTHILL_MOVE(Duplicate), fhk::gate(mask, mode), fhk::lanes_of<T>(dst),
                  fhk::every_lane<Own>(scalar));
}

// From the first or the last lane of src.
template <class T = DefaultType, HighLowPart part = HighLowPart::LOWEST,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class R, class = fhk::IfRegister<R>>
FOOTHILL_INLINE void Duplicate(R& dst, const R& src, const MaskReg& mask) {
  const fhk::Lanes source = fhk::lanes_of(src);
  fhk::copy_lanes(FOOTHILL_MOVE(Duplicate), fhk::gate(mask, mode), fhk::lanes_of<T>(dst), source,
                  part == HighLowPart::LOWEST ? 0 : source.count - 1);
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class S, class R,
          class Own = fhk::IfRegister<R>>
FOOTHILL_INLINE void Arange(R& dst, S first) {
  fhk::count_lanes(fhk::lanes_of<T>(dst), fhk::every_lane<Own>(first),
                   order == IndexOrder::DECREASE_ORDER);
}

// Moving lanes. Most of these calls have two names, and a form for masks with two more.

#define FOOTHILL_COPY(Name, OfMasks)                                                     \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class R, \
            class = fhk::IfRegister<R>>                                                  \
  FOOTHILL_INLINE void Name(R& dst, const R& src, const MaskReg& mask) {                 \
    fhk::copy_lanes(FOOTHILL_MOVE(Name), fhk::gate(mask, mode), fhk::lanes_of<T>(dst),   \
                    fhk::lanes_of(src));                                                 \
  }                                                                                      \
  template <class T = DefaultType, class R, class = fhk::IfRegister<R>>                  \
  FOOTHILL_INLINE void Name(R& dst, const R& src) {                                      \
    fhk::copy_lanes(FOOTHILL_MOVE(Name), {}, fhk::lanes_of<T>(dst), fhk::lanes_of(src)); \
  }                                                                                      \
  FOOTHILL_INLINE void OfMasks(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {  \
    fhk::copy_lanes(FOOTHILL_MOVE(OfMasks), fhk::gate(mask), fhk::lanes_of(dst),         \
                    fhk::lanes_of(src));                                                 \
  }                                                                                      \
  FOOTHILL_INLINE void OfMasks(MaskReg& dst, const MaskReg& src) { dst = src; }
FOOTHILL_COPY(Move, Move)
FOOTHILL_COPY(Copy, MaskMov)
#undef FOOTHILL_COPY

template <class T = DefaultType, class R, class = fhk::IfRegister<R>>
FOOTHILL_INLINE void Select(R& dst, const R& ifOn, const R& ifOff, const MaskReg& mask) {
  fhk::select_lanes(FOOTHILL_MOVE(Select), fhk::inside(mask), fhk::lanes_of<T>(dst),
                    fhk::lanes_of(ifOn), fhk::lanes_of(ifOff));
}

#define FOOTHILL_SELECT(Name)                                                        \
  FOOTHILL_INLINE void Name(MaskReg& dst, const MaskReg& ifOn, const MaskReg& ifOff, \
                            const MaskReg& mask) {                                   \
    fhk::select_lanes(FOOTHILL_MOVE(Name), fhk::inside(mask), fhk::lanes_of(dst),    \
                      fhk::lanes_of(ifOn), fhk::lanes_of(ifOff));                    \
  }
FOOTHILL_SELECT(Select)
FOOTHILL_SELECT(MaskSel)
#undef FOOTHILL_SELECT

#define FOOTHILL_INTERLEAVE_MASKS(Name, undoes)                                     \
  template <class T>                                                                \
  FOOTHILL_INLINE void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0,      \
                            const MaskReg& src1) {                                  \
    constexpr int kLanes = fhk::kLaneCount<T>;                                      \
    fhk::interleave_lanes(FOOTHILL_MOVE(Name), undoes, fhk::lanes_of(dst0, kLanes), \
                          fhk::lanes_of(dst1, kLanes), fhk::lanes_of(src0, kLanes), \
                          fhk::lanes_of(src1, kLanes));                             \
  }
#define FOOTHILL_INTERLEAVE(Name, undoes)                                                 \
  template <class T = DefaultType, class R, class = fhk::IfRegister<R>>                   \
  FOOTHILL_INLINE void Name(R& dst0, R& dst1, const R& src0, const R& src1) {             \
    fhk::interleave_lanes(FOOTHILL_MOVE(Name), undoes, fhk::lanes_of<T>(dst0),            \
                          fhk::lanes_of(dst1), fhk::lanes_of(src0), fhk::lanes_of(src1)); \
  }                                                                                       \
  FOOTHILL_INTERLEAVE_MASKS(Name, undoes)                                                 \
  FOOTHILL_INTERLEAVE_MASKS(Mask##Name, undoes)
FOOTHILL_INTERLEAVE(Interleave, false)
FOOTHILL_INTERLEAVE(DeInterleave, true)
#undef FOOTHILL_INTERLEAVE
#undef FOOTHILL_INTERLEAVE_MASKS

// A lane of `To` has `to` bits for each `from` that a lane of `From` has.
#define FOOTHILL_RESIZE_MASKS(Name, to, from)                                            \
  template <HighLowPart part = HighLowPart::LOWEST>                                      \
  FOOTHILL_INLINE void Name(MaskReg& dst, const MaskReg& src) {                          \
    fhk::resize_lanes(FOOTHILL_MOVE(Name), fhk::lanes_of(dst, fhk::kRegisterBytes / to), \
                      fhk::lanes_of(src, fhk::kRegisterBytes / from), part);             \
  }
#define FOOTHILL_RESIZE(Name, to, from)                                                           \
  template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, \
            class To, class From, class Own = fhk::IfRegister<To>>                                \
  FOOTHILL_INLINE void Name(To& dst, const From& src) {                                           \
    static_assert(std::is_integral_v<Own> && std::is_integral_v<typename From::ActualT> &&        \
                      sizeof(Own) * from == sizeof(typename From::ActualT) * to,                  \
                  #Name " takes two integer types, one twice as wide as the other");              \
    fhk::resize_lanes(FOOTHILL_MOVE(Name), fhk::lanes_of<T>(dst), fhk::lanes_of<U>(src), part);   \
  }                                                                                               \
  FOOTHILL_RESIZE_MASKS(Name, to, from)                                                           \
  FOOTHILL_RESIZE_MASKS(Mask##Name, to, from)
FOOTHILL_RESIZE(Pack, 1, 2)
FOOTHILL_RESIZE(UnPack, 2, 1)
#undef FOOTHILL_RESIZE
#undef FOOTHILL_RESIZE_MASKS

template <class T = DefaultType, class U = DefaultType, class R, class Indices,
          class Own = fhk::IfRegister<R>>
FOOTHILL_INLINE void Gather(R& dst, const R& src, const Indices& indices) {
  static_assert(sizeof(Own) == sizeof(typename Indices::ActualT));
  fhk::permute_lanes(fhk::lanes_of<T>(dst), fhk::lanes_of(src), fhk::lanes_of<U>(indices));
}

// The first moves the lanes that are on to the front. The second gives each lane the number of
// lanes before it that are on.
#define FOOTHILL_SQUEEZE(Name, Inverse)                                                          \
  template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class R, \
            class = fhk::IfRegister<R>>                                                          \
  FOOTHILL_INLINE void Name(R& dst, const R& src, const MaskReg& mask) {                         \
    fhk::squeeze_lanes(FOOTHILL_MOVE(Name), fhk::inside(mask), fhk::lanes_of<T>(dst),            \
                       fhk::lanes_of(src), store == GatherMaskMode::STORE_REG);                  \
  }                                                                                              \
  template <class T = DefaultType, class R, class Own = fhk::IfRegister<R>>                      \
  FOOTHILL_INLINE void Inverse(R& dst, const MaskReg& mask) {                                    \
    static_assert(std::is_integral_v<Own>, #Inverse " takes integers");                          \
    fhk::count_earlier_lanes(FOOTHILL_MOVE(Inverse), fhk::inside(mask), fhk::lanes_of<T>(dst));  \
  }
FOOTHILL_SQUEEZE(Squeeze, Unsqueeze)
FOOTHILL_SQUEEZE(GatherMask, PrefixSum)
#undef FOOTHILL_SQUEEZE

#undef FOOTHILL_MOVE

}  // namespace Reg
}  // namespace AscendC
