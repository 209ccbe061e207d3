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

// Stores the low kBytes of each lane of a quad.
template <size_t kBytes>
HWY_INLINE void store_narrowed(VBits a, VBits b, VBits c, VBits d, std::byte* to, bool stream) {
  constexpr size_t kStep = kLanes * kBytes;
  if constexpr (kBytes == 4) {
    store(a, to, stream);
    store(b, to + kStep, stream);
    store(c, to + 2 * kStep, stream);
    store(d, to + 3 * kStep, stream);
  } else {
#if HWY_TARGET == HWY_SCALAR
    for (const VBits lane : {a, b, c, d}) {
      store_unaligned(static_cast<hwy::UnsignedFromSize<kBytes>>(hn::GetLane(lane)), to);
      to += kStep;
    }
#else
    const hn::ScalableTag<uint16_t> words;
    const auto first = hn::ConcatEven(words, hn::BitCast(words, b), hn::BitCast(words, a));
    const auto second = hn::ConcatEven(words, hn::BitCast(words, d), hn::BitCast(words, c));
    if constexpr (kBytes == 2) {
      store(first, to, stream);
      store(second, to + 2 * kStep, stream);
    } else {
      const hn::ScalableTag<uint8_t> bytes;
      store(hn::ConcatEven(bytes, hn::BitCast(bytes, second), hn::BitCast(bytes, first)), to,
            stream);
    }
#endif
  }
}

// Asks for the input that a streaming row will need shortly after the kBytes at `from`.
template <size_t kBytes>
HWY_INLINE void fetch_ahead(const std::byte* from) {
  constexpr size_t kDistance = 2048;
  for (size_t line = 0; line < kBytes; line += kCacheLineBytes) {
    __builtin_prefetch(from + kDistance + line);
  }
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
