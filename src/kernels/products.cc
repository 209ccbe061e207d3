#include "kernels/products.h"

#include <algorithm>
#include <cstring>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cc"
#include <hwy/foreach_target.h>

#include "kernels/codecs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kWidth = kLanes;
constexpr int kColumnsAtOnce = 4;

#define FOOTHILL_UNROLLED _Pragma("GCC unroll 16")

// Each of these gives `sum` plus a block of x times a block of weights.
template <class Codec>
struct FloatBlock {
  static constexpr int64_t kBytes = kWeightBlock * Codec::kBytes;
  static constexpr bool kIsScaled = false;

  static HWY_INLINE VFloat add(const float* x, const std::byte* weights, VFloat sum) {
    FOOTHILL_UNROLLED for (int64_t i = 0; i < kWeightBlock; i += kWidth) {
      sum = hn::MulAdd(hn::LoadU(Floats(), x + i), Codec::load(weights + i * Codec::kBytes), sum);
    }
    return sum;
  }
};

struct ByteBlock {
  static constexpr int64_t kBytes = kWeightBlock;
  static constexpr bool kIsScaled = true;

  static HWY_INLINE VFloat add(const float* x, const std::byte* weights, VFloat sum) {
    FOOTHILL_UNROLLED for (int64_t i = 0; i < kBytes; i += kWidth) {
      const VFloat codes = hn::ConvertTo(Floats(), load_widened<int8_t>(Ints(), weights + i));
      sum = hn::MulAdd(hn::LoadU(Floats(), x + i), codes, sum);
    }
    return sum;
  }
};

struct NibbleBlock {
  static constexpr int64_t kBytes = kWeightBlock / 2;
  static constexpr bool kIsScaled = true;

  static HWY_INLINE VFloat low_nibble(VInt pairs) {
#if HWY_TARGET == HWY_AVX3
    // The permutation looks at only four bits of each index.
    alignas(64) static constexpr float kValues[] = {0,  1,  2,  3,  4,  5,  6,  7,
                                                    -8, -7, -6, -5, -4, -3, -2, -1};
    return hn::TableLookupLanes(hn::Load(Floats(), kValues), hn::IndicesFromVec(Floats(), pairs));
#else
    const VBits raised = hn::ShiftLeft<28>(bits_of_lanes(pairs));
    return hn::ConvertTo(Floats(), hn::ShiftRight<28>(hn::BitCast(Ints(), raised)));
#endif
  }

  static HWY_INLINE VFloat add(const float* x, const std::byte* weights, VFloat sum) {
    FOOTHILL_UNROLLED for (int64_t i = 0; i < kBytes; i += kWidth) {
      const VInt pairs = load_widened<int8_t>(Ints(), weights + i);
      sum = hn::MulAdd(hn::LoadU(Floats(), x + i), low_nibble(pairs), sum);
      sum = hn::MulAdd(hn::LoadU(Floats(), x + kBytes + i),
                       hn::ConvertTo(Floats(), hn::ShiftRight<4>(pairs)), sum);
    }
    return sum;
  }
};

// A last block that is not whole, padded with zeros.
template <class Block>
HWY_INLINE VFloat add_tail(const float* x, const std::byte* weights, int64_t count, VFloat sum) {
  float padded_x[kWeightBlock]{};
  std::byte padded_weights[Block::kBytes]{};
  std::memcpy(padded_x, x, count * sizeof(float));
  std::memcpy(padded_weights, weights, count * Block::kBytes / kWeightBlock);
  return Block::add(padded_x, padded_weights, sum);
}

template <class Block>
void dots(const ColumnDots& given) {
  constexpr int64_t kLeastLead = 3072;
  const ColumnDots job = given;
  const Floats d;
  const int64_t blocks = job.depth / kWeightBlock;
  const int64_t blocks_in_group = job.group / kWeightBlock;
  const int64_t groups = Block::kIsScaled ? job.depth / job.group : 0;
  // Prefetches aim at the columns of a later step.
  const int64_t step = kColumnsAtOnce * job.pitch;
  const int64_t lead = step * (kLeastLead / std::max<int64_t>(std::abs(step), 1) + 1);
  for (int64_t first = 0; first < job.count; first += kColumnsAtOnce) {
    const std::byte* columns[kColumnsAtOnce];
    const float* scales[kColumnsAtOnce];
    VFloat sums[kColumnsAtOnce];
    FOOTHILL_UNROLLED for (int i = 0; i < kColumnsAtOnce; ++i) {
      const int64_t column = std::min(first + i, job.count - 1);
      columns[i] = job.columns + column * job.pitch;
      scales[i] = job.scales + column * groups;
      sums[i] = hn::Zero(d);
    }
    for (int64_t block = 0, group = 0, left = blocks_in_group; block < blocks; ++block) {
      const float* x = job.x + block * kWeightBlock;
      FOOTHILL_UNROLLED for (int i = 0; i < kColumnsAtOnce; ++i) {
        const std::byte* weights = columns[i] + block * Block::kBytes;
        prefetch<Block::kBytes>(weights, lead);
        if constexpr (Block::kIsScaled) {
          sums[i] = hn::MulAdd(Block::add(x, weights, hn::Zero(d)), hn::Set(d, scales[i][group]),
                               sums[i]);
        } else {
          sums[i] = Block::add(x, weights, sums[i]);
        }
      }
      if (Block::kIsScaled && --left == 0) ++group, left = blocks_in_group;
    }
    FOOTHILL_UNROLLED for (int i = 0; i < kColumnsAtOnce; ++i) {
      if (const int64_t rest = job.depth % kWeightBlock; !Block::kIsScaled && rest > 0) {
        sums[i] = add_tail<Block>(job.x + blocks * kWeightBlock,
                                  columns[i] + blocks * Block::kBytes, rest, sums[i]);
      }
      const float total = hn::GetLane(hn::SumOfLanes(d, sums[i]));
      if (first + i < job.count) job.out[first + i] = job.adds ? job.out[first + i] + total : total;
    }
  }
}

DotKernel dots_for(aclDataType dtype) {
  if (dtype == ACL_INT8) return dots<ByteBlock>;
  if (dtype == ACL_INT4) return dots<NibbleBlock>;
  if (dtype == ACL_FLOAT16) return dots<FloatBlock<Float16>>;
  return dtype == ACL_BF16 ? dots<FloatBlock<BFloat16>> : dots<FloatBlock<Float32>>;
}

void split_nibbles(const int8_t* __restrict pairs, int64_t rows, int64_t columns,
                   int8_t* __restrict codes) {
  for (int64_t row = 0; row < rows; ++row, pairs += columns, codes += 2 * columns) {
    for (int64_t i = 0; i < columns; ++i) {
      const auto both = static_cast<uint8_t>(pairs[i] ^ 0x88);
      codes[i] = static_cast<int8_t>((both & 15) - 8);
      codes[columns + i] = static_cast<int8_t>((both >> 4) - 8);
    }
  }
}

void dequantise(const int8_t* codes, int64_t rows, int64_t columns, const float* offsets,
                const float* scales, float* out) {
  const Floats d;
  int64_t i = 0;
  for (; i + kWidth <= columns; i += kWidth) {
    const VFloat offset = offsets != nullptr ? hn::LoadU(d, offsets + i) : hn::Zero(d);
    const VFloat scale = hn::LoadU(d, scales + i);
    for (int64_t at = i; at < rows * columns; at += columns) {
      const VInt code =
          load_widened<int8_t>(Ints(), reinterpret_cast<const std::byte*>(codes + at));
      hn::StoreU((hn::ConvertTo(d, code) + offset) * scale, d, out + at);
    }
  }
  for (; i < columns; ++i) {
    for (int64_t at = i; at < rows * columns; at += columns) {
      out[at] = (static_cast<float>(codes[at]) + (offsets != nullptr ? offsets[i] : 0)) * scales[i];
    }
  }
}

ProductKernels functions() { return {dots_for, split_nibbles, dequantise}; }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

ProductKernels product_kernels() { return FOOTHILL_DISPATCH(functions)(); }

}  // namespace foothill
#endif
