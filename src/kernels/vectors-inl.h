// The vector types that kernels compute in, and moving them to and from memory of any alignment.
// Included once for each SIMD target.
#if defined(FOOTHILL_KERNELS_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_VECTORS_INL_H_
#undef FOOTHILL_KERNELS_VECTORS_INL_H_
#else
#define FOOTHILL_KERNELS_VECTORS_INL_H_
#endif

#include "kernels/dispatch.h"

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/arithmetic.h"
#include "base/number_formats.h"
#include "base/scratch.h"
#include "kernels/row.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::ScalableTag<int32_t>;
using Bits = hn::ScalableTag<uint32_t>;
using VFloat = hn::Vec<Floats>;
using VInt = hn::Vec<Ints>;
using VBits = hn::Vec<Bits>;

// Every target that is built has vectors of a fixed size.
constexpr size_t kLanes = hn::MaxLanes(Floats());

// Kernels take four vectors at a time, which narrow to one whole vector of bytes.
constexpr size_t kQuad = 4 * kLanes;
static_assert(kRowBlock % kQuad == 0);

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const std::byte* from) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, load_unaligned<hn::TFromD<D>>(from));
#else
  return hn::BitCast(
      d, hn::LoadU(hn::Repartition<uint8_t, D>(), reinterpret_cast<const uint8_t*>(from)));
#endif
}

// With `stream`, `to` must be aligned to the vector.
template <class V>
HWY_INLINE void store(V vector, std::byte* to, [[maybe_unused]] bool stream = false) {
#if HWY_TARGET == HWY_SCALAR
  store_unaligned(hn::GetLane(vector), to);
#else
  const hn::Repartition<uint8_t, hn::DFromV<V>> bytes;
  if (stream) {
    hn::Stream(hn::BitCast(bytes, vector), bytes, reinterpret_cast<uint8_t*>(to));
  } else {
    hn::StoreU(hn::BitCast(bytes, vector), bytes, reinterpret_cast<uint8_t*>(to));
  }
#endif
}

// One narrow integer T into each lane of `d`.
template <class T, class D>
HWY_INLINE hn::Vec<D> load_widened(D d, const std::byte* from) {
  if constexpr (sizeof(T) == sizeof(hn::TFromD<D>)) {
    return load(d, from);
  } else {
    return hn::PromoteTo(d, load(hn::Rebind<T, D>(), from));
  }
}

#if HWY_TARGET != HWY_SCALAR
// The low byte of each lane of a quad, in order. Each vector fills its own quarter of every 16-byte
// block, so only the last shuffle crosses blocks.
HWY_INLINE VBits low_bytes(VBits a, VBits b, VBits c, VBits d) {
  constexpr uint32_t kPick = 0x0C'08'04'00;
  constexpr uint32_t kZero = 0x80'80'80'80;
  alignas(16) static constexpr uint32_t kQuarters[4][4] = {{kPick, kZero, kZero, kZero},
                                                           {kZero, kPick, kZero, kZero},
                                                           {kZero, kZero, kPick, kZero},
                                                           {kZero, kZero, kZero, kPick}};
  static constexpr auto kOrder = [] {
    std::array<int32_t, kLanes> order{};
    for (size_t i = 0; i < kLanes; ++i) order[i] = i % (kLanes / 4) * 4 + i / (kLanes / 4);
    return order;
  }();
  const VBits merged = hn::TableLookupBytesOr0(a, hn::LoadDup128(Bits(), kQuarters[0])) |
                       hn::TableLookupBytesOr0(b, hn::LoadDup128(Bits(), kQuarters[1])) |
                       hn::TableLookupBytesOr0(c, hn::LoadDup128(Bits(), kQuarters[2])) |
                       hn::TableLookupBytesOr0(d, hn::LoadDup128(Bits(), kQuarters[3]));
  if constexpr (kLanes == 4) return merged;
  return hn::TableLookupLanes(merged, hn::SetTableIndices(Bits(), kOrder.data()));
}
#endif

// Stores the low kBytes of each lane of a quad, or with kHighHalf the high two.
template <size_t kBytes, bool kHighHalf = false>
HWY_INLINE void store_narrowed(VBits a, VBits b, VBits c, VBits d, std::byte* to, bool stream) {
#if HWY_TARGET == HWY_SCALAR
  for (const VBits lane : {a, b, c, d}) {
    store(hn::Set(hn::ScalableTag<hwy::UnsignedFromSize<kBytes>>(),
                  hn::GetLane(lane) >> (kHighHalf ? 16 : 0)),
          to, stream);
    to += kBytes;
  }
#else
  constexpr size_t kVector = sizeof(VBits);
  const hn::ScalableTag<uint16_t> words;
  if constexpr (kBytes == 1) {
    store(low_bytes(a, b, c, d), to, stream);
  } else if constexpr (kBytes == 2 && kHighHalf) {
    store(hn::ConcatOdd(words, hn::BitCast(words, b), hn::BitCast(words, a)), to, stream);
    store(hn::ConcatOdd(words, hn::BitCast(words, d), hn::BitCast(words, c)), to + kVector, stream);
  } else if constexpr (kBytes == 2) {
    store(hn::ConcatEven(words, hn::BitCast(words, b), hn::BitCast(words, a)), to, stream);
    store(hn::ConcatEven(words, hn::BitCast(words, d), hn::BitCast(words, c)), to + kVector,
          stream);
  } else {
    store(a, to, stream);
    store(b, to + kVector, stream);
    store(c, to + 2 * kVector, stream);
    store(d, to + 3 * kVector, stream);
  }
#endif
}

// Asks for the kBytes that lie `lead` bytes on from `from`. They need not exist.
template <size_t kBytes>
HWY_INLINE void prefetch(const std::byte* from, ptrdiff_t lead) {
  const uintptr_t first = reinterpret_cast<uintptr_t>(from) + lead;
  for (size_t line = 0; line < kBytes; line += kCacheLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(first + line));
  }
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
