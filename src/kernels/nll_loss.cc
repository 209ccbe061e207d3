#include "kernels/nll_loss.h"

#include <cstdlib>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nll_loss.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kRowsAhead = 64;

// The processor finds scores that are closer together than this by itself.
constexpr int64_t kShortestStrideToFetch = kCacheLineBytes / 2;

// A prefetch cannot fault, so the target needs no check.
template <class Target>
HWY_INLINE void fetch_score(const NllInputs& in, int64_t row) {
  const uint64_t target = load_unaligned<Target>(in.targets + row * in.target_stride);
  const uintptr_t start = reinterpret_cast<uintptr_t>(in.scores) + row * in.row_stride;
  __builtin_prefetch(reinterpret_cast<const void*>(start + target * in.class_stride));
}

// Copies each row's score and weight, undecoded. Each row is one cache miss, so this does nothing
// else, and many are in flight at once. Returns whether a target was clamped.
template <class Code, Code kOne, class Target, bool kWeighted>
HWY_NOINLINE bool pick_rows(const NllInputs in, int64_t first_row, int64_t count,
                            std::byte* __restrict scores, std::byte* __restrict weights) {
  constexpr Code kMinusZero = Code{1} << (8 * sizeof(Code) - 1);  // Makes an ignored loss +0.
  const int64_t stride = std::max(std::abs(in.row_stride), std::abs(in.class_stride));
  const int64_t rows_to_fetch =
      stride >= kShortestStrideToFetch ? in.rows - first_row - kRowsAhead : 0;
  bool clamped = false;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = first_row + i;
    if (i < rows_to_fetch) fetch_score<Target>(in, row + kRowsAhead);
    const int64_t target = load_unaligned<Target>(in.targets + row * in.target_stride);
    // Masks and not branches, since ignored rows are often many and scattered.
    const int64_t keep = -static_cast<int64_t>(target != in.ignore_index);
    int64_t column = target & keep;
    if (HWY_UNLIKELY(static_cast<uint64_t>(column) >= static_cast<uint64_t>(in.classes))) {
      clamped = true;
      column = in.clamp(column);
    }
    const auto score =
        load_unaligned<Code>(in.scores + ((row * in.row_stride + column * in.class_stride) & keep));
    const Code weight =
        kWeighted ? load_unaligned<Code>(in.weights + column * in.weight_stride) : kOne;
    store_unaligned<Code>(((score ^ kMinusZero) & keep) ^ kMinusZero, scores + i * sizeof(Code));
    store_unaligned<Code>(weight & keep, weights + i * sizeof(Code));
  }
  return clamped;
}

template <class Code, Code kOne, class Target>
bool pick(const NllInputs& in, int64_t first_row, int64_t count, NllPicks& picks, int64_t place) {
  const auto rows = in.weights != nullptr ? pick_rows<Code, kOne, Target, true>
                                          : pick_rows<Code, kOne, Target, false>;
  return rows(in, first_row, count, picks.scores + place * sizeof(Code),
              picks.weights + place * sizeof(Code));
}

// Fills the last vector with zeros, and returns the count with them.
HWY_INLINE int64_t pad(NllPicks& picks, int64_t count, int64_t bytes) {
  const auto padded = round_up<int64_t>(count, kLanes);
  for (std::byte* entries : {picks.scores, picks.weights}) {
    std::fill(entries + count * bytes, entries + padded * bytes, std::byte{0});
  }
  return padded;
}

template <class Codec>
NllSums<float> multiply(NllPicks& picks, int64_t count, float* losses) {
  const int64_t padded = pad(picks, count, Codec::kBytes);
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> floats;
  auto loss_sum = hn::Zero(doubles);
  auto weight_sum = hn::Zero(doubles);
  for (int64_t i = 0; i < padded; i += hn::MaxLanes(doubles)) {
    const auto score = Codec::load(picks.scores + i * Codec::kBytes, floats);
    const auto weight = Codec::load(picks.weights + i * Codec::kBytes, floats);
    hn::StoreU(hn::Neg(score * weight), floats, losses + i);
    const auto wide_weight = hn::PromoteTo(doubles, weight);
    loss_sum = hn::NegMulAdd(hn::PromoteTo(doubles, score), wide_weight, loss_sum);
    weight_sum = weight_sum + wide_weight;
  }
  return {hn::GetLane(hn::SumOfLanes(doubles, loss_sum)),
          hn::GetLane(hn::SumOfLanes(doubles, weight_sum))};
}

template <class Codec>
void multiply_and_scale(NllPicks& picks, int64_t count, double factor, float* losses) {
  const int64_t padded = pad(picks, count, Codec::kBytes);
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> floats;
  for (int64_t i = 0; i < padded; i += hn::MaxLanes(doubles)) {
    const auto score = Codec::load(picks.scores + i * Codec::kBytes, floats);
    const auto weight = Codec::load(picks.weights + i * Codec::kBytes, floats);
    const auto loss =
        hn::PromoteTo(doubles, score) * hn::PromoteTo(doubles, weight) * hn::Set(doubles, -factor);
#if HWY_TARGET == HWY_SCALAR
    losses[i] = static_cast<float>(hn::GetLane(loss));  // Highway's would saturate.
#else
    hn::StoreU(hn::DemoteTo(floats, loss), floats, losses + i);
#endif
  }
}

template <class Target>
bool has_bad_target(const NllInputs& given, int64_t first_row, int64_t count) {
  const NllInputs in = given;
  const std::byte* targets = in.targets + first_row * in.target_stride;
  const auto search = [&](int64_t stride) HWY_ATTR {
    int64_t bad = 0;
    for (int64_t i = 0; i < count; ++i) {
      const int64_t target = load_unaligned<Target>(targets + i * stride);
      const int64_t outside =
          static_cast<uint64_t>(target) >= static_cast<uint64_t>(in.classes) ? 1 : 0;
      bad |= outside & (target != in.ignore_index ? 1 : 0);
    }
    return bad != 0;
  };
  // With a constant stride, the compiler uses vectors.
  return in.target_stride == sizeof(Target) ? search(sizeof(Target)) : search(in.target_stride);
}

bool has_bad_target_of(aclDataType targets, const NllInputs& in, int64_t first_row, int64_t count) {
  if (targets == ACL_INT64) return has_bad_target<int64_t>(in, first_row, count);
  return (targets == ACL_INT32 ? has_bad_target<int32_t> : has_bad_target<uint8_t>)(in, first_row,
                                                                                    count);
}

template <class Codec, class Code, Code kOne, class Target>
constexpr NllKernels<float> kKernels{pick<Code, kOne, Target>, multiply<Codec>,
                                     multiply_and_scale<Codec>};

template <class Target>
NllKernels<float> kernels_for_targets(aclDataType scores) {
  if (scores == ACL_FLOAT) return kKernels<Float32, uint32_t, 0x3F80'0000, Target>;
  if (scores == ACL_FLOAT16) return kKernels<Float16, uint16_t, 0x3C00, Target>;
  return kKernels<BFloat16, uint16_t, 0x3F80, Target>;
}

NllKernels<float> kernels_for(aclDataType scores, aclDataType targets) {
  return targets == ACL_INT32 ? kernels_for_targets<int32_t>(scores)
                              : kernels_for_targets<int64_t>(scores);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// DOUBLE scores and UINT8 targets are rare, so their loops are built for one SIMD target only.
#if HWY_ONCE
namespace foothill {
namespace {

WideRange<double> entry(const std::byte* entries, int64_t index) {
  return load_unaligned<double>(entries + index * sizeof(double));
}

NllSums<double> multiply_doubles(NllPicks& picks, int64_t count, double* losses) {
  NllSums<double> sums;
  for (int64_t i = 0; i < count; ++i) {
    const auto score = entry(picks.scores, i);
    const auto weight = entry(picks.weights, i);
    losses[i] = -(static_cast<double>(score) * static_cast<double>(weight));
    sums.loss -= score * weight;
    sums.weight += weight;
  }
  return sums;
}

void multiply_and_scale_doubles(NllPicks& picks, int64_t count, WideRange<double> factor,
                                double* losses) {
  for (int64_t i = 0; i < count; ++i) {
    losses[i] = static_cast<double>(entry(picks.scores, i) * entry(picks.weights, i) * -factor);
  }
}

template <class Target>
constexpr auto kPickDoubles = N_SCALAR::pick<uint64_t, 0x3FF0'0000'0000'0000, Target>;

}  // namespace

bool has_target_out_of_range(aclDataType targets, const NllInputs& inputs, int64_t first_row,
                             int64_t count) {
  return FOOTHILL_DISPATCH(has_bad_target_of)(targets, inputs, first_row, count);
}

template <>
NllKernels<float> nll_kernels(aclDataType scores, aclDataType targets) {
  if (targets == ACL_UINT8) return N_SCALAR::kernels_for_targets<uint8_t>(scores);
  return FOOTHILL_DISPATCH(kernels_for)(scores, targets);
}

template <>
NllKernels<double> nll_kernels(aclDataType /*scores*/, aclDataType targets) {
  const auto pick = targets == ACL_UINT8   ? kPickDoubles<uint8_t>
                    : targets == ACL_INT32 ? kPickDoubles<int32_t>
                                           : kPickDoubles<int64_t>;
  return {pick, multiply_doubles, multiply_and_scale_doubles};
}

}  // namespace foothill
#endif
