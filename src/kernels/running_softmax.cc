#include "kernels/running_softmax.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/running_softmax.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"
#include "kernels/exp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Smaller weights count for nothing, and as subnormals they would slow the product that follows.
HWY_INLINE VFloat weight_of(VFloat difference) {
  const SplitExponential<0, 127> split(at_least(-71, difference));
  return hn::IfThenZeroElse(difference < all(-70),
                            split.fraction * with_exponent_field(split.power));
}

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE hn::Vec1<double> weight_of(hn::Vec1<double> difference) {
  return hn::Vec1<double>(std::exp(difference.raw));
}
#endif

HWY_INLINE int64_t count_hidden(const uint8_t* mask, int64_t count) {
  const hn::ScalableTag<uint8_t> d;
  constexpr int64_t kBytes = hn::MaxLanes(d);
  int64_t hidden = 0;
  int64_t at = 0;
  for (; at + kBytes <= count; at += kBytes) {
    hidden +=
        kBytes - static_cast<int64_t>(hn::CountTrue(d, hn::LoadU(d, mask + at) == hn::Zero(d)));
  }
  for (; at < count; ++at) hidden += mask[at] != 0 ? 1 : 0;
  return hidden;
}

template <class T>
struct Softmaxes {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr int64_t kWidth = hn::MaxLanes(D());

  static HWY_INLINE V each(T value) { return hn::Set(D(), value); }
  static HWY_INLINE V get(const T* from) { return hn::LoadU(D(), from); }
  static HWY_INLINE void put(V values, T* to) { hn::StoreU(values, D(), to); }

  static HWY_INLINE void clear_rest(T* row, int64_t end, int64_t keys) {
    for (int64_t at = round_up(end, kWidth); at < round_up(keys, kScoreStep); at += kWidth) {
      put(hn::Zero(D()), row + at);
    }
  }

  // Calls visit(place, scores) for the vectors up to the sight's end. Hidden keys have -inf.
  template <class Visit>
  static HWY_INLINE void for_each_score(const T* products, const Sight<T> sight,
                                        const Visit& visit) {
    const auto plain = [&](int64_t at) HWY_ATTR { return get(products + at) * each(sight.scale); };
    const auto biased = [&](int64_t at) HWY_ATTR {
      const V bias = get(sight.bias + at);
      return hn::IfThenElse(bias == each(kMasked<T>), bias,
                            hn::MulAdd(get(products + at), each(sight.scale), bias));
    };
    const int64_t whole = sight.end / kWidth * kWidth;
    if (sight.bias == nullptr) {
      for (int64_t at = 0; at < whole; at += kWidth) visit(at, plain(at));
    } else {
      for (int64_t at = 0; at < whole; at += kWidth) visit(at, biased(at));
    }
    if (whole == sight.end) return;
    visit(whole,
          hn::IfThenElse(hn::FirstN(D(), sight.end - whole),
                         sight.bias == nullptr ? plain(whole) : biased(whole), each(kMasked<T>)));
  }

  static void limit(Sight<T>& sight, const SightLimits<T>& given, T* __restrict room) {
    const auto [begin, mask, bias, factor] = given;
    if (bias == nullptr && begin == 0) {
      // Padding and causal masks hide only the last keys.
      const int64_t seen = sight.end - (mask != nullptr ? count_hidden(mask, sight.end) : 0);
      if (seen == sight.end || count_hidden(mask, seen) == 0) {
        sight.end = seen;
        return;
      }
    }
    const auto count = static_cast<int32_t>(sight.end);
    if (bias == nullptr) std::fill_n(room, count, 0);
    for (int32_t i = 0; bias != nullptr && i < count; ++i) {
      const T scaled = bias[i] * factor;
      room[i] = bias[i] == kMasked<T> ? kMasked<T> : scaled;
    }
    for (int32_t i = 0; mask != nullptr && i < count; ++i) {
      const T seen = room[i];
      room[i] = mask[i] != 0 ? kMasked<T> : seen;
    }
    std::fill_n(room, std::min(begin, sight.end), kMasked<T>);
    int32_t end = 0;
    for (int32_t i = 0; i < count; ++i)
      end = std::max(end, (i + 1) & (room[i] != kMasked<T> ? -1 : 0));
    sight.end = end;
    sight.bias = room;
  }

  // Each step is done for all rows before the next, so that none waits for its own maximum.
  static HWY_FLATTEN void take_tile(const ScoreTile<T>& given, RunningSoftmaxes<T> softmaxes,
                                    PaddedRows<T> totals, int64_t size) {
    const ScoreTile<T> tile = given;
    T references[kMostScoreRows];
    T factors[kMostScoreRows];
    std::fill_n(factors, round_up(tile.rows, kWidth), 0);
    for (int64_t row = 0; row < tile.rows; ++row) {
      T* scores = tile.products[row];
      const T before = softmaxes.maxima[row];
      V maxima = each(before);
      for_each_score(scores, tile.sights[row], [&](int64_t at, V score) HWY_ATTR {
        put(score, scores + at);
        maxima = hn::Max(score, maxima);
      });
      const T maximum = softmaxes.maxima[row] = hn::GetLane(hn::MaxOfLanes(D(), maxima));
      references[row] = maximum == kMasked<T> ? 0 : maximum;
      factors[row] = before - references[row];
    }
    for (int64_t at = 0; at < tile.rows; at += kWidth)
      put(weight_of(get(factors + at)), factors + at);
    for (int64_t row = 0; row < tile.rows; ++row) {
      T* scores = tile.products[row];
      const int64_t end = tile.sights[row].end;
      const V reference = each(references[row]);
      V sums = hn::Zero(D());
      for (int64_t at = 0; at < end; at += kWidth) {
        const V weight = weight_of(get(scores + at) - reference);
        put(weight, scores + at);
        sums = sums + weight;
      }
      clear_rest(scores, end, tile.keys);
      const T factor = factors[row];
      T& sum = softmaxes.sums[row];
      for (int64_t at = 0; sum != 0 && at < size; at += kWidth) {
        put(get(totals[row] + at) * each(factor), totals[row] + at);
      }
      sum = sum * factor + hn::GetLane(hn::SumOfLanes(D(), sums));
    }
  }

  static bool divide(PaddedRows<T> totals, const T* sums, int64_t rows, int64_t size,
                     T* __restrict out) {
    int32_t lost = 0;
    for (int64_t row = 0; row < rows; ++row, out += size) {
      if (sums[row] == 0) {
        std::fill_n(out, size, 0);
        continue;
      }
      const T share = 1 / sums[row];
      const T* __restrict own = totals[row];
      int32_t others = 0;
      for (int64_t i = 0; i < size; ++i) {
        out[i] = own[i] * share;
        others |= std::abs(out[i]) <= std::numeric_limits<T>::max() ? 0 : 1;
      }
      if (std::isfinite(sums[row])) lost |= others;
    }
    return lost == 0;
  }

  static HWY_FLATTEN void take_gradients(const ScoreTile<T>& given, RunningSoftmaxes<T> softmaxes,
                                         const T* means, T scale, PaddedRows<T> gradients) {
    const ScoreTile<T> tile = given;
    for (int64_t row = 0; row < tile.rows; ++row) {
      Sight<T> sight = tile.sights[row];
      if (softmaxes.sums[row] == 0) sight.end = 0;
      const V maximum = each(softmaxes.maxima[row]);
      const V share = each(1 / softmaxes.sums[row]);
      const V mean = each(means[row]);
      T* weights = tile.products[row];
      T* own = gradients[row];
      // What follows the last key may be anything.
      for (int64_t at = sight.end; at < round_up(sight.end, kWidth); ++at) own[at] = 0;
      for_each_score(weights, sight, [&](int64_t at, V score) HWY_ATTR {
        const V weight = weight_of(score - maximum) * share;
        put(weight, weights + at);
        put(weight * (get(own + at) - mean) * each(scale), own + at);
      });
      clear_rest(weights, sight.end, tile.keys);
      clear_rest(own, sight.end, tile.keys);
    }
  }

  static void row_dots(const T* left, const T* right, int64_t rows, int64_t size, T* out) {
    const hn::ScalableTag<double> d;
    constexpr int64_t kDoubles = hn::MaxLanes(d);
    const auto widened = [&](const T* from) HWY_ATTR {
      if constexpr (std::is_same_v<T, double>) {
        return get(from);
      } else {
        return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, decltype(d)>(), from));
      }
    };
    for (int64_t row = 0; row < rows; ++row, left += size, right += size) {
      auto sums = hn::Zero(d);
      int64_t at = 0;
      for (; at + kDoubles <= size; at += kDoubles) {
        sums = hn::MulAdd(widened(left + at), widened(right + at), sums);
      }
      double sum = hn::GetLane(hn::SumOfLanes(d, sums));
      for (; at < size; ++at) sum += double{left[at]} * right[at];
      out[row] = static_cast<T>(sum);
    }
  }

  static RunningSoftmaxKernels<T> kernels() {
    return {limit, take_tile, divide, take_gradients, row_dots};
  }
};

RunningSoftmaxKernels<float> float_softmaxes() { return Softmaxes<float>::kernels(); }

HWY_INLINE void store_high_halves(VBits first, VBits second, uint16_t* to) {
#if HWY_TARGET == HWY_SCALAR
  to[0] = hn::GetLane(first) >> 16;
  to[1] = hn::GetLane(second) >> 16;
#else
  const hn::ScalableTag<uint16_t> d;
  hn::StoreU(hn::ConcatOdd(d, hn::BitCast(d, second), hn::BitCast(d, first)), d, to);
#endif
}

float split(PaddedRows<float> weights, int64_t rows, int64_t keys, uint16_t* high, uint16_t* low) {
  constexpr int64_t kWidth = kLanes;
  const auto rounded = [](VFloat value) HWY_ATTR { return bits_of_lanes(value) + bits(0x8000); };
  const auto rest_of = [&](VFloat value) HWY_ATTR {
    return rounded(value - hn::BitCast(Floats(), rounded(value) & bits(0xFFFF0000)));
  };
  VInt largest = hn::Zero(Ints());
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t start = row * weights.pitch;
    for (int64_t at = start; at < start + round_up(keys, kScoreStep); at += 2 * kWidth) {
      const VFloat first = hn::LoadU(Floats(), weights.data + at);
      const VFloat second = hn::LoadU(Floats(), weights.data + at + kWidth);
      largest = hn::Max(largest, hn::Max(magnitude_bits(first), magnitude_bits(second)));
      store_high_halves(rounded(first), rounded(second), high + at);
      store_high_halves(rest_of(first), rest_of(second), low + at);
    }
  }
  return std::bit_cast<float>(hn::GetLane(hn::MaxOfLanes(Ints(), largest)));
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

template <>
RunningSoftmaxKernels<float> running_softmax_kernels() {
  return FOOTHILL_DISPATCH(float_softmaxes)();
}

template <>
RunningSoftmaxKernels<double> running_softmax_kernels() {
  return N_SCALAR::Softmaxes<double>::kernels();
}

float split_weights(PaddedRows<float> weights, int64_t rows, int64_t keys, uint16_t* high,
                    uint16_t* low) {
  return FOOTHILL_DISPATCH(split)(weights, rows, keys, high, low);
}

}  // namespace foothill
#endif
