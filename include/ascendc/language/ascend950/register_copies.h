// Loads and stores between registers and the Unified Buffer. Each has an older name, which starts
// with DataCopy, and a newer one.
#pragma once

#include "ascendc/language/ascend950/registers.h"

namespace foothill::kernel {

// How the elements in memory correspond to lanes.
enum class LaneMap : uint8_t {
  kPlain,
  kFirst,       // One element: for every lane, or from the first.
  kTwice,       // Each element for two lanes.
  kEveryOther,  // The even elements.
  kOneBlock,    // One block, for each of the register's.
  kToBlocks,    // Each element for a whole block.
  kHalfWidth,   // Each element is the low half of a lane.
  kQuarterWidth,
  kTwoRegisters  // The even elements are the first register's, and the odd ones the second's.
};

// `bytes` is the size of a lane, or 0 for the register's own.
constexpr uint8_t distribution(LaneMap map, int bytes) {
  return static_cast<uint8_t>(static_cast<int>(map) << 4 | bytes);
}

// The bytes of a block that an unaligned load has read ahead, or that a store has held back.
struct Remainder {
  uintptr_t address = 0;  // Of the block.
  int first = 0;          // A store holds the bytes from first up to end.
  int end = 0;
  std::byte data[32];
  std::byte shadow[32];
  uint16_t origin = 0;
  const void* stored_at = nullptr;
};

#pragma GCC visibility push(default)
void load_register(Callee callee, uint8_t how, const void* from, const Lanes& dst,
                   const Lanes& second = {});
void store_register(Callee callee, uint8_t how, Register* mask, void* to, const Lanes& src,
                    const Lanes& second = {});
void load_mask(Callee callee, LaneMap map, const void* from, Register* mask);
void store_mask(Callee callee, LaneMap map, void* to, Register* mask);
void load_blocks(Callee callee, Register* mask, const void* from, int64_t stride, const Lanes& dst);
void store_blocks(Callee callee, Register* mask, void* to, int64_t stride, const Lanes& src);

// With no remainder, these are whole in themselves.
void load_unaligned_register(Callee callee, Remainder* remainder, const void* from,
                             const void* next, const Lanes& dst);
void store_unaligned_register(Callee callee, Remainder* remainder, void* to, int64_t bytes,
                              const Lanes& src);
void read_ahead(Callee callee, Remainder& remainder, const void* from);
void store_squeezed(Callee callee, Remainder& remainder, void* base, const Lanes& src);
// `end` is where the stores ended, or after store_squeezed their base.
void store_remainder(Callee callee, Remainder& remainder, const void* end, bool was_squeezed);
void report_unstored(const Remainder& remainder);

void gather_elements(Callee callee, Register* mask, const void* base, Element element,
                     const Lanes& indices, const Lanes& dst);
void gather_blocks(Callee callee, Register* mask, const void* base, const Lanes& offsets,
                   const Lanes& dst);
void scatter_elements(Callee callee, Register* mask, void* base, const Lanes& indices,
                      const Lanes& src);
void order_register_copies(bool loads_follow_stores);
#pragma GCC visibility pop

}  // namespace foothill::kernel

namespace AscendC {

FOOTHILL_DECLARE_ROW(RegLoad)
FOOTHILL_DECLARE_ROW(RegStore)
FOOTHILL_DECLARE_ROW(RegGather)
FOOTHILL_DECLARE_ROW(RegScatter)

namespace Reg {

#define FOOTHILL_DIST(name, map, bytes) DIST_##name = fhk::distribution(fhk::LaneMap::map, bytes)
#define FOOTHILL_DISTS(name, map)                                      \
  FOOTHILL_DIST(name##_B8, map, 1), FOOTHILL_DIST(name##_B16, map, 2), \
      FOOTHILL_DIST(name##_B32, map, 4)

enum class LoadDist : uint8_t {
  FOOTHILL_DIST(NORM, kPlain, 0),
  FOOTHILL_DISTS(BRC, kFirst),
  FOOTHILL_DISTS(DINTLV, kTwoRegisters),
  FOOTHILL_DIST(US_B8, kTwice, 1),
  FOOTHILL_DIST(US_B16, kTwice, 2),
  FOOTHILL_DIST(DS_B8, kEveryOther, 1),
  FOOTHILL_DIST(DS_B16, kEveryOther, 2),
  FOOTHILL_DIST(BLK, kOneBlock, 0),
  FOOTHILL_DIST(E2B_B16, kToBlocks, 2),
  FOOTHILL_DIST(E2B_B32, kToBlocks, 4),
  FOOTHILL_DIST(UNPACK_B8, kHalfWidth, 2),
  FOOTHILL_DIST(UNPACK_B16, kHalfWidth, 4),
  FOOTHILL_DIST(UNPACK_B32, kHalfWidth, 8),
  FOOTHILL_DIST(UNPACK4_B8, kQuarterWidth, 4),
};

enum class StoreDist : uint8_t {
  FOOTHILL_DIST(NORM, kPlain, 0),
  FOOTHILL_DISTS(NORM, kPlain),
  FOOTHILL_DISTS(FIRST_ELEMENT, kFirst),
  FOOTHILL_DISTS(INTLV, kTwoRegisters),
  FOOTHILL_DIST(PACK_B16, kHalfWidth, 2),
  FOOTHILL_DIST(PACK_B32, kHalfWidth, 4),
  FOOTHILL_DIST(PACK_B64, kHalfWidth, 8),
  FOOTHILL_DIST(PACK4_B32, kQuarterWidth, 4),
};

#undef FOOTHILL_DIST
#undef FOOTHILL_DISTS

enum class MaskDist : uint8_t {
  DIST_NORM = static_cast<int>(fhk::LaneMap::kPlain),
  DIST_US = static_cast<int>(fhk::LaneMap::kTwice),
  DIST_DS = static_cast<int>(fhk::LaneMap::kEveryOther),
  DIST_PACK = static_cast<int>(fhk::LaneMap::kHalfWidth),
};

enum class PostLiteral : uint8_t { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode : uint8_t { DATA_BLOCK_COPY };
enum class MemType : uint8_t {
  VEC_STORE,
  VEC_LOAD,
  SCALAR_STORE,
  SCALAR_LOAD,
  VEC_ALL,
  SCALAR_ALL
};

struct AddrReg {
  int64_t foothill_bytes = 0;
  int64_t foothill_count = 0;  // A mask's copy takes this as bytes, whatever the type.
};

// Takes up to four pairs of a loop's index and its stride in elements of T.
template <class T, class... More>
FOOTHILL_INLINE AddrReg CreateAddrReg(fhk::Whole index, fhk::Whole stride, More... more) {
  static_assert(sizeof...(More) % 2 == 0 && sizeof...(More) <= 6);
  int64_t count = index.value * stride.value;
  if constexpr (sizeof...(More) > 0) count += CreateAddrReg<T>(more...).foothill_count;
  return {count * static_cast<int64_t>(sizeof(T)), count};
}

struct UnalignReg {
  UnalignReg() = default;
  UnalignReg(const UnalignReg&) = delete;
  UnalignReg& operator=(const UnalignReg&) = delete;
  FOOTHILL_INLINE ~UnalignReg() {
    if (foothill_held.first < foothill_held.end) fhk::report_unstored(foothill_held);
  }

  fhk::Remainder foothill_held;
};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

}  // namespace Reg
}  // namespace AscendC

namespace foothill::kernel {

using AscendC::Reg::PostLiteral;

// By way of an integer, since a pointer may be a plain offset.
template <class T>
FOOTHILL_INLINE T* moved(T* pointer, AscendC::Reg::AddrReg offset) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) + offset.foothill_bytes);
}

template <class T>
FOOTHILL_INLINE T* moved(T* pointer, Whole elements) {
  return moved(pointer, AscendC::Reg::CreateAddrReg<T>(1, elements));
}

// Where a call with a stride goes. Either the pointer moves on afterwards, or the stride is an
// offset from it.
template <PostLiteral post, class T, class Stride>
FOOTHILL_INLINE T* step(T*& pointer, Stride stride) {
  T* const before = pointer;
  if (post == PostLiteral::POST_MODE_NORMAL) return moved(pointer, stride);
  pointer = moved(pointer, stride);
  return before;
}

FOOTHILL_INLINE AscendC::Reg::AddrReg in_blocks(Whole count) {
  return {count.value * AscendC::ONE_BLK_SIZE};
}

}  // namespace foothill::kernel

namespace AscendC::Reg {

#define FOOTHILL_LOADS(Name)                                                                     \
  template <class T, LoadDist dist = LoadDist::DIST_NORM, class R, class = fhk::IfRegister<R>>   \
  FOOTHILL_INLINE void Name(R& dst, const T* src, AddrReg offset = {}) {                         \
    fhk::load_register(FOOTHILL_AS(RegLoad, Name), static_cast<uint8_t>(dist),                   \
                       fhk::moved(src, offset), fhk::lanes_of(dst));                             \
  }                                                                                              \
  template <class T, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, class R,             \
            class = fhk::IfRegister<R>>                                                          \
  FOOTHILL_INLINE void Name(R& dst, T*& src, fhk::Whole stride) {                                \
    Name<T, dist>(dst, fhk::step<post>(src, stride));                                            \
  }                                                                                              \
  template <class T, LoadDist dist, class R, class = fhk::IfRegister<R>>                         \
  FOOTHILL_INLINE void Name(R& dst0, R& dst1, const T* src, AddrReg offset = {}) {               \
    fhk::load_register(FOOTHILL_AS(RegLoad, Name), static_cast<uint8_t>(dist),                   \
                       fhk::moved(src, offset), fhk::lanes_of(dst0), fhk::lanes_of(dst1));       \
  }                                                                                              \
  template <class T, PostLiteral post, LoadDist dist, class R, class = fhk::IfRegister<R>>       \
  FOOTHILL_INLINE void Name(R& dst0, R& dst1, T*& src, fhk::Whole stride) {                      \
    Name<T, dist>(dst0, dst1, fhk::step<post>(src, stride));                                     \
  }                                                                                              \
  template <class T, DataCopyMode mode, class R, class = fhk::IfRegister<R>>                     \
  FOOTHILL_INLINE void Name(R& dst, const T* src, fhk::Whole blockStride, const MaskReg& mask) { \
    fhk::load_blocks(FOOTHILL_AS(RegLoad, Name), fhk::inside(mask), src, blockStride.value,      \
                     fhk::lanes_of(dst));                                                        \
  }                                                                                              \
  template <class T, DataCopyMode mode, PostLiteral post, class R, class = fhk::IfRegister<R>>   \
  FOOTHILL_INLINE void Name(R& dst, T*& src, fhk::Whole blockStride, fhk::Whole repeatStride,    \
                            const MaskReg& mask) {                                               \
    Name<T, mode>(dst, fhk::step<post>(src, fhk::in_blocks(repeatStride)), blockStride, mask);   \
  }                                                                                              \
  template <class T, MaskDist dist = MaskDist::DIST_NORM>                                        \
  FOOTHILL_INLINE void Name(MaskReg& dst, const T* src, AddrReg offset = {}) {                   \
    static_assert(dist != MaskDist::DIST_PACK, "DIST_PACK is for stores");                       \
    fhk::load_mask(FOOTHILL_AS(RegLoad, Name), static_cast<fhk::LaneMap>(dist),                  \
                   fhk::moved(src, AddrReg{offset.foothill_count}), fhk::inside(dst));           \
  }                                                                                              \
  template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                      \
  FOOTHILL_INLINE void Name(MaskReg& dst, T*& src, fhk::Whole stride) {                          \
    Name<T, dist>(dst, fhk::step<post>(src, AddrReg{stride.value}));                             \
  }

#define FOOTHILL_STORES(Name)                                                                    \
  template <class T, StoreDist dist = StoreDist::DIST_NORM, class R, class = fhk::IfRegister<R>> \
  FOOTHILL_INLINE void Name(T* dst, const R& src, const MaskReg& mask) {                         \
    fhk::store_register(FOOTHILL_AS(RegStore, Name), static_cast<uint8_t>(dist),                 \
                        fhk::inside(mask), dst, fhk::lanes_of(src));                             \
  }                                                                                              \
  template <class T, StoreDist dist = StoreDist::DIST_NORM, class R, class = fhk::IfRegister<R>> \
  FOOTHILL_INLINE void Name(T* dst, const R& src, AddrReg offset, const MaskReg& mask) {         \
    Name<T, dist>(fhk::moved(dst, offset), src, mask);                                           \
  }                                                                                              \
  template <class T, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, class R,           \
            class = fhk::IfRegister<R>>                                                          \
  FOOTHILL_INLINE void Name(T*& dst, const R& src, fhk::Whole stride, const MaskReg& mask) {     \
    Name<T, dist>(fhk::step<post>(dst, stride), src, mask);                                      \
  }                                                                                              \
  template <class T, StoreDist dist, class R, class = fhk::IfRegister<R>>                        \
  FOOTHILL_INLINE void Name(T* dst, const R& src0, const R& src1, const MaskReg& mask) {         \
    fhk::store_register(FOOTHILL_AS(RegStore, Name), static_cast<uint8_t>(dist),                 \
                        fhk::inside(mask), dst, fhk::lanes_of(src0), fhk::lanes_of(src1));       \
  }                                                                                              \
  template <class T, StoreDist dist, class R, class = fhk::IfRegister<R>>                        \
  FOOTHILL_INLINE void Name(T* dst, const R& src0, const R& src1, AddrReg offset,                \
                            const MaskReg& mask) {                                               \
    Name<T, dist>(fhk::moved(dst, offset), src0, src1, mask);                                    \
  }                                                                                              \
  template <class T, DataCopyMode mode, class R, class = fhk::IfRegister<R>>                     \
  FOOTHILL_INLINE void Name(T* dst, const R& src, fhk::Whole blockStride, const MaskReg& mask) { \
    fhk::store_blocks(FOOTHILL_AS(RegStore, Name), fhk::inside(mask), dst, blockStride.value,    \
                      fhk::lanes_of(src));                                                       \
  }                                                                                              \
  template <class T, DataCopyMode mode, PostLiteral post, class R, class = fhk::IfRegister<R>>   \
  FOOTHILL_INLINE void Name(T*& dst, const R& src, fhk::Whole blockStride,                       \
                            fhk::Whole repeatStride, const MaskReg& mask) {                      \
    Name<T, mode>(fhk::step<post>(dst, fhk::in_blocks(repeatStride)), src, blockStride, mask);   \
  }                                                                                              \
  template <class T, MaskDist dist = MaskDist::DIST_NORM>                                        \
  FOOTHILL_INLINE void Name(T* dst, const MaskReg& src, AddrReg offset = {}) {                   \
    static_assert(dist == MaskDist::DIST_NORM || dist == MaskDist::DIST_PACK,                    \
                  "DIST_US and DIST_DS are for loads");                                          \
    fhk::store_mask(FOOTHILL_AS(RegStore, Name), static_cast<fhk::LaneMap>(dist),                \
                    fhk::moved(dst, AddrReg{offset.foothill_count}), fhk::inside(src));          \
  }                                                                                              \
  template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                      \
  FOOTHILL_INLINE void Name(T*& dst, const MaskReg& src, fhk::Whole stride) {                    \
    Name<T, dist>(fhk::step<post>(dst, AddrReg{stride.value}), src);                             \
  }

#define FOOTHILL_UNALIGNED_LOADS(Name)                                                        \
  template <class T>                                                                          \
  FOOTHILL_INLINE void Name##Pre(UnalignReg& ahead, const T* src, AddrReg offset = {}) {      \
    fhk::read_ahead(FOOTHILL_AS(RegLoad, Name##Pre), ahead.foothill_held,                     \
                    fhk::moved(src, offset));                                                 \
  }                                                                                           \
  template <class T, class R, class = fhk::IfRegister<R>>                                     \
  FOOTHILL_INLINE void Name(R& dst, UnalignReg& ahead, const T* src) {                        \
    fhk::load_unaligned_register(FOOTHILL_AS(RegLoad, Name), &ahead.foothill_held, src,       \
                                 fhk::moved(src, AddrReg{R::REG_NUM * fhk::kRegisterBytes}),  \
                                 fhk::lanes_of(dst));                                         \
  }                                                                                           \
  template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class R,               \
            class = fhk::IfRegister<R>>                                                       \
  FOOTHILL_INLINE void Name(R& dst, UnalignReg& ahead, T*& src, fhk::Whole stride) {          \
    static_assert(post == PostLiteral::POST_MODE_UPDATE, "this form moves the pointer on");   \
    const T* const from = fhk::step<post>(src, stride);                                       \
    fhk::load_unaligned_register(FOOTHILL_AS(RegLoad, Name), &ahead.foothill_held, from, src, \
                                 fhk::lanes_of(dst));                                         \
  }

#define FOOTHILL_UNALIGNED_STORES(Name)                                                           \
  template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class R,                   \
            class = fhk::IfRegister<R>>                                                           \
  FOOTHILL_INLINE void Name(T*& dst, const R& src, UnalignReg& behind, fhk::Whole count) {        \
    static_assert(post == PostLiteral::POST_MODE_UPDATE, "this form moves the pointer on");       \
    fhk::store_unaligned_register(FOOTHILL_AS(RegStore, Name), &behind.foothill_held,             \
                                  fhk::step<post>(dst, count),                                    \
                                  CreateAddrReg<T>(1, count).foothill_bytes, fhk::lanes_of(src)); \
  }                                                                                               \
  template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>                            \
  FOOTHILL_INLINE void Name##Post(T*& dst, UnalignReg& behind, fhk::Whole stride) {               \
    T* const end = fhk::step<post>(dst, stride);                                                  \
    fhk::store_remainder(FOOTHILL_AS(RegStore, Name##Post), behind.foothill_held, end, false);    \
  }                                                                                               \
  template <class T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, class R,                   \
            class = fhk::IfRegister<R>>                                                           \
  FOOTHILL_INLINE void Name(T* base, const R& squeezed, UnalignReg& behind) {                     \
    static_assert(post == PostLiteral::POST_MODE_UPDATE, "this form moves AR on");                \
    fhk::store_squeezed(FOOTHILL_AS(RegStore, Name), behind.foothill_held, base,                  \
                        fhk::lanes_of(squeezed));                                                 \
  }                                                                                               \
  template <class T>                                                                              \
  FOOTHILL_INLINE void Name##Post(T* base, UnalignReg& behind) {                                  \
    fhk::store_remainder(FOOTHILL_AS(RegStore, Name##Post), behind.foothill_held, base, true);    \
  }

// Indices count elements, and the offsets of blocks count bytes.
#define FOOTHILL_BY_INDEX(GatherName, ScatterName)                                              \
  template <class T = DefaultType, class Stored, class U = DefaultType, class R, class Indices, \
            class = fhk::IfRegister<R>>                                                         \
  FOOTHILL_INLINE void GatherName(R& dst, const Stored* base, const Indices& indices,           \
                                  const MaskReg& mask) {                                        \
    fhk::gather_elements(FOOTHILL_AS(RegGather, GatherName), fhk::inside(mask), base,           \
                         fhk::kElementOf<Stored>, fhk::lanes_of<U>(indices),                    \
                         fhk::lanes_of<T>(dst));                                                \
  }                                                                                             \
  template <class T, class R, class = fhk::IfRegister<R>>                                       \
  FOOTHILL_INLINE void GatherName##B(R& dst, const T* base, const RegTensor<uint32_t>& offsets, \
                                     const MaskReg& mask) {                                     \
    fhk::gather_blocks(FOOTHILL_AS(RegGather, GatherName##B), fhk::inside(mask), base,          \
                       fhk::lanes_of(offsets), fhk::lanes_of(dst));                             \
  }                                                                                             \
  template <class T, class U = DefaultType, class R, class Indices, class = fhk::IfRegister<R>> \
  FOOTHILL_INLINE void ScatterName(T* base, const R& src, const Indices& indices,               \
                                   const MaskReg& mask) {                                       \
    fhk::scatter_elements(FOOTHILL_AS(RegScatter, ScatterName), fhk::inside(mask), base,        \
                          fhk::lanes_of<U>(indices), fhk::lanes_of<T>(src));                    \
  }

FOOTHILL_LOADS(DataCopy)
FOOTHILL_LOADS(LoadAlign)
FOOTHILL_STORES(DataCopy)
FOOTHILL_STORES(StoreAlign)
FOOTHILL_UNALIGNED_LOADS(DataCopyUnAlign)
FOOTHILL_UNALIGNED_LOADS(LoadUnAlign)
FOOTHILL_UNALIGNED_STORES(DataCopyUnAlign)
FOOTHILL_UNALIGNED_STORES(StoreUnAlign)
FOOTHILL_BY_INDEX(DataCopyGather, DataCopyScatter)
FOOTHILL_BY_INDEX(Gather, Scatter)

#undef FOOTHILL_LOADS
#undef FOOTHILL_STORES
#undef FOOTHILL_UNALIGNED_LOADS
#undef FOOTHILL_UNALIGNED_STORES
#undef FOOTHILL_BY_INDEX

// These two take the address of any element.
template <class T, class R, class = fhk::IfRegister<R>>
FOOTHILL_INLINE void Load(R& dst, const T* src) {
  fhk::load_unaligned_register(FOOTHILL_AS(RegLoad, Load), nullptr, src, nullptr,
                               fhk::lanes_of(dst));
}

template <class T, class R, class = fhk::IfRegister<R>>
FOOTHILL_INLINE void Store(T* dst, const R& src,
                           fhk::Whole count = R::REG_NUM * fhk::kLaneCount<T>) {
  fhk::store_unaligned_register(FOOTHILL_AS(RegStore, Store), nullptr, dst,
                                CreateAddrReg<T>(1, count).foothill_bytes, fhk::lanes_of(src));
}

template <MemType earlier, MemType later>
FOOTHILL_INLINE void LocalMemBar() {
  fhk::order_register_copies((earlier == MemType::VEC_STORE || earlier == MemType::VEC_ALL) &&
                             (later == MemType::VEC_LOAD || later == MemType::VEC_ALL));
}

}  // namespace AscendC::Reg
