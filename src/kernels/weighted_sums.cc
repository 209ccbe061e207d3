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

// kVectors adjacent vectors of one result, which has at least one tap.
template <class Codec, int kVectors, class D>
HWY_INLINE void sum_strip(D d, const std::byte* line, int64_t pitch, const float* weights,
                          int64_t count, hn::Vec<D> (&sums)[kVectors]) {
  constexpr size_t kStep = hn::MaxLanes(D()) * Codec::kBytes;
  for (int i = 0; i < kVectors; ++i)
    sums[i] = hn::Set(d, *weights) * Codec::load(line + i * kStep, d);
  for (const float* end = weights + count; ++weights < end;) {
    line += pitch;
    const auto weight = hn::Set(d, *weights);
    for (int i = 0; i < kVectors; ++i) {
      sums[i] = hn::MulAdd(weight, Codec::load(line + i * kStep, d), sums[i]);
    }
  }
}

// For a result with no taps, or with many.
template <class Codec, class D>
HWY_NOINLINE void sum_in_parts(D d, const Lines& source, const Taps& taps, float* out) {
  constexpr int64_t kVector = hn::MaxLanes(D());
  for (int64_t next = 0; next < source.width; next += kVector) {
    const int64_t x = std::min(next, source.width - kVector);
    auto total = hn::Zero(d);
    for (int64_t done = 0; done < taps.count; done += kLongestPlainSum) {
      const int64_t line = taps.first - source.first + done;
      hn::Vec<D> part[1];
      sum_strip<Codec>(d, source.data + line * source.pitch + x * Codec::kBytes, source.pitch,
                       taps.weights + done, std::min(kLongestPlainSum, taps.count - done), part);
      total = total + part[0];
    }
    hn::StoreU(total, d, out + x);
  }
}

// Covers the width with strips, the last of which overlaps the one before.
template <class Codec, int kVectors, class D>
HWY_NOINLINE void sum_in_strips(D d, const Lines& given, std::span<const Taps> all_taps, float* out,
                                int64_t out_pitch) {
  constexpr int64_t kVector = hn::MaxLanes(D());
  constexpr int64_t kStrip = kVectors * kVector;
  const Lines source = given;
  const int64_t last = source.width - kStrip;
  const int64_t ahead =
      !source.fetch_ahead
          ? 0
          : ceil_div<int64_t>(kFetchAheadBytes, source.width * Codec::kBytes) * source.pitch;
  int64_t first_unread = 0;
  for (const Taps& entry : all_taps) {
    // Field by field: a copy of the whole goes through the stack, and stalls on the way back.
    const Taps taps{entry.first, entry.count, entry.weights};
    if (HWY_UNLIKELY(taps.count < 1 || taps.count > kLongestPlainSum)) {
      sum_in_parts<Codec>(d, given, entry, out);
      out += out_pitch;
      continue;
    }
    const int64_t first_new_tap =
        source.fetch_ahead ? std::max<int64_t>(first_unread - taps.first, 0) : taps.count;
    first_unread = taps.first + taps.count;
    const std::byte* line = source.data + (taps.first - source.first) * source.pitch;
    for (int64_t x = 0;; x = std::min(x + kStrip, last)) {
      const std::byte* from = line + x * Codec::kBytes;
      hn::Vec<D> sums[kVectors];
      for (int64_t tap = first_new_tap; tap < taps.count; ++tap) {
        prefetch<kStrip * Codec::kBytes>(from + tap * source.pitch, ahead);
      }
      sum_strip<Codec>(d, from, source.pitch, taps.weights, taps.count, sums);
      float* to = out + x;
      for (int i = 0; i < kVectors; ++i) hn::StoreU(sums[i], d, to + i * kVector);
      if (x == last) break;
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
