// The loops that row kernels are made of. Included once for each SIMD target.
#if defined(FOOTHILL_KERNELS_ROWS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_KERNELS_ROWS_INL_H_
#undef FOOTHILL_KERNELS_ROWS_INL_H_
#else
#define FOOTHILL_KERNELS_ROWS_INL_H_
#endif

#include "acl/acl_base.h"
#include "kernels/bfloat16_pairs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// Decodes a row with From, applies `formula` to each vector, and encodes it with To.
template <class From, class To, class Formula>
HWY_INLINE void map_row(const Row row, const Formula formula) {
  constexpr size_t kStep = kLanes * From::kBytes;
  // HiFloat8 is gathered from tables. Among streamed stores, that is five times slower on Ice Lake.
  constexpr bool kGathers = std::is_same_v<From, HiFloat8> || std::is_same_v<To, HiFloat8>;
  for (size_t i = 0; i < row.count; i += kQuad) {
    const std::byte* in = row.in + i * From::kBytes;
    prefetch<4 * kStep>(in, row.lead);
    if (!row.stream) prefetch<kQuad * To::kBytes>(row.out + i * To::kBytes, kUsualLead);
    To::store(formula(From::load(in)), formula(From::load(in + kStep)),
              formula(From::load(in + 2 * kStep)), formula(From::load(in + 3 * kStep)),
              row.out + i * To::kBytes, row.stream && !kGathers);
  }
}

// Applies `formula` to whole vectors of T, one from each input, without decoding them.
// Elements are kElementBytes wide, which may be less than T.
template <class T, int kInputs, size_t kElementBytes = sizeof(T), class Formula>
HWY_INLINE void map_raw_blocks(const Blocks blocks, const Formula formula) {
  const hn::ScalableTag<T> d;
  std::byte* const out = blocks.operands[0].data;
  const ptrdiff_t out_lead = blocks.operands[0].lead;
  const Cursor in[] = {blocks.operands[1], blocks.operands[kInputs]};
  for (size_t line = 0; line < blocks.count * kElementBytes; line += kCacheLineBytes) {
    // With two inputs in the cache, the extra instructions cost more than they save.
    for (int input = 0; (kInputs == 1 || blocks.stream) && input < kInputs; ++input) {
      prefetch<kCacheLineBytes>(in[input].data + line, in[input].lead);
    }
    if (!blocks.stream) prefetch<kCacheLineBytes>(out + line, out_lead);
    for (size_t i = 0; i < kCacheLineBytes; i += hn::MaxLanes(d) * sizeof(T)) {
      const auto first = load(d, in[0].data + line + i);
      if constexpr (kInputs == 1) {
        store(formula(first), out + line + i, blocks.stream);
      } else {
        store(formula(first, load(d, in[1].data + line + i)), out + line + i, blocks.stream);
      }
    }
  }
}

template <class T, size_t kElementBytes = sizeof(T), class Formula>
HWY_INLINE void map_raw_row(const Row& row, const Formula formula) {
  const Cursor operands[] = {{row.out, 0, 0, kUsualLead},
                             {const_cast<std::byte*>(row.in), 0, 0, row.lead}};
  map_raw_blocks<T, 1, kElementBytes>({operands, row.count, row.stream}, formula);
}

template <class Formula>
struct OnBFloat16Pairs {
  Formula formula;

  HWY_INLINE VBits operator()(VBits pairs) const {
    return rounded_bfloat16_pairs(formula(even_bfloat16(pairs)), formula(odd_bfloat16(pairs)));
  }
};

// Computes a formula of one input in float32, and rounds it to FLOAT, FLOAT16 or BF16.
template <aclDataType kDType, class Formula>
HWY_INLINE void map_float_blocks(const Blocks& blocks, const Formula formula) {
  if constexpr (kDType == ACL_BF16) {
    map_raw_blocks<uint32_t, 1, 2>(blocks, OnBFloat16Pairs<Formula>{formula});
  } else {
    using Codec = std::conditional_t<kDType == ACL_FLOAT, Float32, Float16>;
    const Cursor& in = blocks.operands[1];
    map_row<Codec, Codec>({in.data, blocks.operands[0].data, blocks.count, blocks.stream, in.lead},
                          formula);
  }
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
