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

template <class Codec>
NllSums multiply(NllPicks& picks, int64_t count, float* losses) {
  const auto padded = round_up<int64_t>(count, kLanes);
  for (std::byte* entries : {picks.scores, picks.weights}) {
    std::fill(entries + count * Codec::kBytes, entries + padded * Codec::kBytes, std::byte{0});
  }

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

template <class Target>
NllKernels kernel_for_targets(aclDataType scores) {
  if (scores == ACL_FLOAT) return {pick<uint32_t, 0x3F80'0000, Target>, multiply<Float32>};
  if (scores == ACL_FLOAT16) return {pick<uint16_t, 0x3C00, Target>, multiply<Float16>};
  return {pick<uint16_t, 0x3F80, Target>, multiply<BFloat16>};
}

NllKernels kernel_for(aclDataType scores, aclDataType targets) {
  return targets == ACL_INT32 ? kernel_for_targets<int32_t>(scores)
                              : kernel_for_targets<int64_t>(scores);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

NllKernels nll_kernels(aclDataType scores, aclDataType targets) {
  return FOOTHILL_DISPATCH(kernel_for)(scores, targets);
}

}  // namespace foothill
#endif
