#include "kernels/weighted_sums.h"

#include <algorithm>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/weighted_sums.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Longer sums are made of partial sums this long, which keeps their error small.
constexpr int64_t kLongestPlainSum = 128;

// A line is asked for about this much input before it is first read.
constexpr int64_t kFetchAheadBytes = 16 << 10;

// kVectors adjacent vectors of one result.
template <class Codec, int kVectors, class D>
HWY_INLINE void sum_strip(D d, const std::byte* line, int64_t pitch, const float* weights,
                          int64_t count, hn::Vec<D> (&sums)[kVectors]) {
  constexpr size_t kStep = hn::MaxLanes(D()) * Codec::kBytes;
  // Adding to -0 changes no value, so one tap of weight 1 is a copy, of zeros too.
  for (auto& sum : sums) sum = hn::Set(d, count > 0 ? -0.0F : 0.0F);
  for (int64_t tap = 0; tap < count; ++tap) {
    const auto weight = hn::Set(d, weights[tap]);
    for (int i = 0; i < kVectors; ++i) {
      sums[i] = hn::MulAdd(weight, Codec::load(line + tap * pitch + i * kStep, d), sums[i]);
    }
  }
}

template <class Codec, class D>
HWY_NOINLINE void long_sum(D d, const std::byte* line, int64_t pitch, const Taps& taps,
                           float* out) {
  auto total = hn::Zero(d);
  for (int64_t done = 0; done < taps.count; done += kLongestPlainSum) {
    hn::Vec<D> part[1];
    sum_strip<Codec>(d, line + done * pitch, pitch, taps.weights + done,
                     std::min(kLongestPlainSum, taps.count - done), part);
    total = total + part[0];
  }
  hn::StoreU(total, d, out);
}

// Covers the width with strips, the last of which overlaps the one before.
template <class Codec, int kVectors, class D>
void sum_in_strips(D d, const Lines source, std::span<const Taps> all_taps, float* out,
                   int64_t out_pitch) {
  constexpr int64_t kVector = hn::MaxLanes(D());
  constexpr int64_t kStrip = kVectors * kVector;
  const int64_t ahead =
      ceil_div<int64_t>(kFetchAheadBytes, source.width * Codec::kBytes) * source.pitch;
  int64_t first_unread = 0;
  for (const Taps& entry : all_taps) {
    // Field by field: a copy of the whole goes through the stack, and stalls on the way back.
    const Taps taps{entry.first, entry.count, entry.weights};
    const int64_t first_new_tap =
        source.fetch_ahead ? std::max<int64_t>(first_unread - taps.first, 0) : taps.count;
    first_unread = taps.first + taps.count;
    const std::byte* line = source.data + (taps.first - source.first) * source.pitch;
    for (int64_t next = 0; next < source.width; next += kStrip) {
      const int64_t x = std::min(next, source.width - kStrip);
      if (HWY_UNLIKELY(taps.count > kLongestPlainSum)) {
        for (int64_t i = x; i < x + kStrip; i += kVector) {
          long_sum<Codec>(d, line + i * Codec::kBytes, source.pitch, entry, out + i);
        }
        continue;
      }
      for (int64_t tap = first_new_tap; tap < taps.count; ++tap) {
        prefetch<kStrip * Codec::kBytes>(line + tap * source.pitch + x * Codec::kBytes, ahead);
      }
      hn::Vec<D> sums[kVectors];
      sum_strip<Codec>(d, line + x * Codec::kBytes, source.pitch, taps.weights, taps.count, sums);
      for (int i = 0; i < kVectors; ++i) hn::StoreU(sums[i], d, out + x + i * kVector);
    }
    out += out_pitch;
  }
}

// Takes the widest strip that fits and wastes little.
template <class Codec>
void weighted_sums(const Lines& source, std::span<const Taps> taps, float* out, int64_t out_pitch) {
  constexpr int64_t kVector = kLanes;
  const auto suits = [&](int64_t strip) {
    return source.width >= strip && round_up(source.width, strip) * 4 <= source.width * 5;
  };
  if (suits(8 * kVector)) return sum_in_strips<Codec, 8>(Floats(), source, taps, out, out_pitch);
  if (suits(6 * kVector)) return sum_in_strips<Codec, 6>(Floats(), source, taps, out, out_pitch);
  if (suits(4 * kVector)) return sum_in_strips<Codec, 4>(Floats(), source, taps, out, out_pitch);
  if (source.width >= 2 * kVector) {
    return sum_in_strips<Codec, 2>(Floats(), source, taps, out, out_pitch);
  }
  if (source.width >= kVector) {
    return sum_in_strips<Codec, 1>(Floats(), source, taps, out, out_pitch);
  }
  if (source.width >= 4) {
    return sum_in_strips<Codec, 1>(hn::CappedTag<float, 4>(), source, taps, out, out_pitch);
  }
  sum_in_strips<Codec, 1>(hn::CappedTag<float, 1>(), source, taps, out, out_pitch);
}

WeightedSums kernel_for(aclDataType dtype) {
  if (dtype == ACL_FLOAT) return weighted_sums<Float32>;
  return dtype == ACL_FLOAT16 ? weighted_sums<Float16> : weighted_sums<BFloat16>;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

WeightedSums weighted_sums_kernel(aclDataType dtype) {
  return FOOTHILL_DISPATCH(kernel_for)(dtype);
}

}  // namespace foothill
#endif
