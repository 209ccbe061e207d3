// Loops along rows of any length, in vectors of floats or doubles. Included once for each SIMD
// target.
#if defined(FOOTHILL_KERNELS_STRETCHES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_STRETCHES_INL_H_
#undef FOOTHILL_KERNELS_STRETCHES_INL_H_
#else
#define FOOTHILL_KERNELS_STRETCHES_INL_H_
#endif

#include <algorithm>
#include <type_traits>

#include "kernels/codecs-inl.h"
#include "kernels/lane_folds-inl.h"

#ifndef FOOTHILL_EACH
#define FOOTHILL_EACH(i, count) _Pragma("GCC unroll 4") for (int i = 0; i < (count); ++i)
#endif

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// An element of a BF16 tensor.
using Bf16Code = uint16_t;

// kCount vectors of D that follow each other.
template <class D, int kCount>
struct Stretch {
  using Tag = D;
  static constexpr int kVectors = kCount;
  static constexpr int64_t kWidth = hn::MaxLanes(D());
  static constexpr int64_t kSize = kCount * kWidth;
  template <class T>
  static constexpr bool kTakesPairs =
      kCount > 1 && std::is_same_v<T, Bf16Code>&& std::is_same_v<D, Floats>;

  template <class T>
  static HWY_INLINE hn::Vec<D> get(const T* from, int vector) {
    if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
      return hn::LoadU(D(), from + vector * kWidth);
#if HWY_TARGET == HWY_AVX2
    } else if constexpr (std::is_same_v<T, Bf16Code> &&
                         std::is_same_v<D, hn::ScalableTag<double>>) {
      // Four elements become floats in one step, by being interleaved with zeros.
      const auto codes = hn::LoadU(hn::Rebind<T, D>(), from + vector * kWidth);
      return {
          _mm256_cvtps_pd(_mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), codes.raw)))};
#endif
    } else if constexpr (std::is_same_v<T, Bf16Code>) {
      const auto floats = BFloat16::load(reinterpret_cast<const std::byte*>(from + vector * kWidth),
                                         hn::Rebind<float, D>());
      if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
        return floats;
      } else {
        return hn::PromoteTo(D(), floats);
      }
    } else {
      return hn::PromoteTo(D(), hn::LoadU(hn::Rebind<T, D>(), from + vector * kWidth));
    }
  }

  static HWY_INLINE void put(hn::Vec<D> value, hn::TFromD<D>* to, int vector) {
    hn::StoreU(value, D(), to + vector * kWidth);
  }

  template <class T>
  static HWY_INLINE void put_all(const hn::Vec<D>* values, T* to) {
    if constexpr (!std::is_same_v<T, Bf16Code>) {
      FOOTHILL_EACH(i, kCount) put(values[i], to, i);
    } else if constexpr (kWidth == 1) {
      *to = hn::GetLane(BFloat16::encode(hn::Set(Floats(), hn::GetLane(*values)))) >> 16;
    } else {
      FOOTHILL_EACH(i, kCount) {
        BFloat16::store_one(values[i], reinterpret_cast<std::byte*>(to + i * kWidth), false);
      }
    }
  }

  // For work that treats all elements alike. Two vectors of floats are then the even and the odd
  // elements of one of BF16, which saves moving them between lanes.
  template <class T>
  static HWY_INLINE hn::Vec<D> get_in_any_order(const T* from, int vector) {
    if constexpr (!kTakesPairs<T>) {
      return get(from, vector);
    } else {
      const VBits pairs =
          load(Bits(), reinterpret_cast<const std::byte*>(from + vector / 2 * 2 * kWidth));
      return hn::BitCast(D(),
                         vector % 2 == 0 ? hn::ShiftLeft<16>(pairs) : pairs & bits(0xFFFF'0000));
    }
  }

  // Elements of D's own type, in the order that get_in_any_order gives elements of T.
  template <class T>
  static HWY_INLINE hn::Vec<D> get_in_order_of(const hn::TFromD<D>* from, int vector) {
    if constexpr (!kTakesPairs<T>) {
      return get(from, vector);
    } else {
      const auto first = get(from, vector & ~1);
      const auto second = get(from, vector | 1);
      return vector % 2 == 0 ? ConcatEven(D(), second, first) : ConcatOdd(D(), second, first);
    }
  }

  template <class T>
  static HWY_INLINE void put_in_that_order(const hn::Vec<D>* values, T* to) {
    if constexpr (!kTakesPairs<T>) {
      put_all(values, to);
    } else {
      FOOTHILL_EACH(i, kCount / 2) {
        store(hn::ShiftRight<16>(BFloat16::encode(values[2 * i])) |
                  (BFloat16::encode(values[2 * i + 1]) & bits(0xFFFF'0000)),
              reinterpret_cast<std::byte*>(to + 2 * i * kWidth));
      }
    }
  }

  // A lone vector or element is near a longer stretch, which fetches for it.
  template <class T>
  static HWY_INLINE void fetch(const T* from, ptrdiff_t lead) {
    if (kCount > 1) prefetch<kSize * sizeof(T)>(reinterpret_cast<const std::byte*>(from), lead);
  }
};

// Calls visit(a Stretch, where it starts) until [at, end) is covered: with kMost vectors, then with
// one, and then with single elements.
template <class T, int kMost, class Visit>
HWY_INLINE void for_each_stretch(int64_t at, int64_t end, const Visit& visit) {
  using Whole = hn::ScalableTag<T>;
  constexpr int64_t kWidth = hn::MaxLanes(Whole());
  if constexpr (kWidth > 1) {
    for (; at + kMost * kWidth <= end; at += kMost * kWidth) visit(Stretch<Whole, kMost>(), at);
    for (; at + kWidth <= end; at += kWidth) visit(Stretch<Whole, 1>(), at);
  }
  for (; at < end; ++at) visit(Stretch<hn::CappedTag<T, 1>, 1>(), at);
}

// The same from 0, for work that may be done twice. The last stretch overlaps the one before, so
// only very short rows have single elements.
template <class T, class Visit>
HWY_INLINE void for_each_overlapping_stretch(int64_t end, const Visit& visit) {
  using Whole = hn::ScalableTag<T>;
  constexpr int64_t kWidth = hn::MaxLanes(Whole());
  if constexpr (kWidth > 1) {
    if (end >= 2 * kWidth) {
      int64_t at = 0;
      for (; at + 4 * kWidth <= end; at += 4 * kWidth) visit(Stretch<Whole, 4>(), at);
      for (; at + kWidth < end; at += 2 * kWidth)
        visit(Stretch<Whole, 2>(), std::min(at, end - 2 * kWidth));
      if (at < end) visit(Stretch<Whole, 1>(), end - kWidth);
      return;
    }
  }
  for_each_stretch<T, 1>(0, end, visit);
}

// A sum along a row, with a part for each vector of a stretch and one for single elements.
template <class T, int kMost>
class StretchSum {
 public:
  HWY_INLINE StretchSum() { FOOTHILL_EACH(i, kMost) parts_[i] = hn::Zero(Whole()); }

  template <class V>
  HWY_INLINE void add(int vector, V x, V y) {
    if constexpr (std::is_same_v<V, hn::Vec<Whole>>) {
      parts_[vector] = hn::MulAdd(x, y, parts_[vector]);
    } else {
      rest_ += hn::GetLane(x * y);
    }
  }

  template <class V>
  HWY_INLINE void add(int vector, V x) {
    if constexpr (std::is_same_v<V, hn::Vec<Whole>>) {
      parts_[vector] = parts_[vector] + x;
    } else {
      rest_ += hn::GetLane(x);
    }
  }

  HWY_INLINE T total() const {
    auto all = parts_[0];
    FOOTHILL_EACH(i, kMost - 1) all = all + parts_[i + 1];
    return fold_halves<LaneFold::kSum>(Whole(), all) + rest_;
  }

 private:
  using Whole = hn::ScalableTag<T>;

  hn::Vec<Whole> parts_[kMost];
  T rest_ = 0;
};

// The most elements that a StretchSum of floats is given: 32 terms for each lane.
template <class T, int kMost>
constexpr int64_t kLongestSum = int64_t{32} * kMost* hn::MaxLanes(hn::ScalableTag<T>());

template <class T>
HWY_FLATTEN void move_sums(T* parts, double* totals, int64_t count) {
  for_each_stretch<double, 1>(0, count, [&]<class S>(S, int64_t at) HWY_ATTR {
    S::put(S::get(totals + at, 0) + S::get(parts + at, 0), totals + at, 0);
  });
  std::fill_n(parts, count, 0);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
