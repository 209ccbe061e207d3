#include "kernels/nll_loss.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nll_loss.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// A prefetch cannot fault, so its target needs no check.
constexpr int64_t kRowsAhead = 32;

// Each row is one cache miss, so the picking loop does nothing else and many are in flight at once.
// The arithmetic follows, in vectors.
template <class Codec, class Code, Code kOne, class Target>
NllSums nll_block(const NllInputs& inputs, int64_t first_row, int64_t count, float* losses) {
  constexpr Code kMinusZero = Code{1} << (8 * sizeof(Code) - 1);  // Makes an ignored loss +0.
  const NllInputs in = inputs;
  Code scores[kNllBlockRows];
  Code weights[kNllBlockRows];
  bool clamped = false;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = first_row + i;
    if (const int64_t later = row + kRowsAhead; later < in.rows) {
      const uint64_t column = load_unaligned<Target>(in.targets + later * in.target_stride);
      __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(in.scores) +
                                                       later * in.row_stride +
                                                       column * in.class_stride));
    }
    int64_t target = load_unaligned<Target>(in.targets + row * in.target_stride);
    const bool counts = target != in.ignore_index;
    if (HWY_UNLIKELY(counts &
                     (static_cast<uint64_t>(target) >= static_cast<uint64_t>(in.classes)))) {
      clamped = true;
      target = in.clamp(target);
    }
    // Masks and not branches, since ignored rows are often many and scattered.
    const int64_t keep = -static_cast<int64_t>(counts);
    const auto score = load_unaligned<Code>(
        in.scores + ((row * in.row_stride + (target & keep) * in.class_stride) & keep));
    const Code weight = in.weights == nullptr
                            ? kOne
                            : load_unaligned<Code>(in.weights + (target & keep) * in.weight_stride);
    scores[i] = (score & keep) | (kMinusZero & ~keep);
    weights[i] = weight & keep;
  }
  const auto padded = round_up<int64_t>(count, kLanes);
  for (int64_t i = count; i < padded; ++i) scores[i] = weights[i] = 0;

  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> floats;
  auto loss_sum = hn::Zero(doubles);
  auto weight_sum = hn::Zero(doubles);
  for (int64_t i = 0; i < padded; i += hn::MaxLanes(doubles)) {
    const auto score = Codec::load(reinterpret_cast<const std::byte*>(scores + i), floats);
    const auto weight = Codec::load(reinterpret_cast<const std::byte*>(weights + i), floats);
    hn::StoreU(hn::Neg(score * weight), floats, losses + i);
    const auto wide_weight = hn::PromoteTo(doubles, weight);
    loss_sum = hn::NegMulAdd(hn::PromoteTo(doubles, score), wide_weight, loss_sum);
    weight_sum = weight_sum + wide_weight;
  }
  return {hn::GetLane(hn::SumOfLanes(doubles, loss_sum)),
          hn::GetLane(hn::SumOfLanes(doubles, weight_sum)), clamped};
}

template <class Target>
NllKernel kernel_for_targets(aclDataType scores) {
  if (scores == ACL_FLOAT) return nll_block<Float32, uint32_t, 0x3F80'0000, Target>;
  return scores == ACL_FLOAT16 ? nll_block<Float16, uint16_t, 0x3C00, Target>
                               : nll_block<BFloat16, uint16_t, 0x3F80, Target>;
}

NllKernel kernel_for(aclDataType scores, aclDataType targets) {
  return targets == ACL_INT32 ? kernel_for_targets<int32_t>(scores)
                              : kernel_for_targets<int64_t>(scores);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

NllKernel nll_kernel(aclDataType scores, aclDataType targets) {
  return FOOTHILL_DISPATCH(kernel_for)(scores, targets);
}

}  // namespace foothill
#endif
