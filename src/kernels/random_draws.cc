#include "kernels/random_draws.h"

#include <algorithm>
#include <cstring>
#include <numbers>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/random_draws.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using Draws = hn::ScalableTag<uint64_t>;
using Doubles = hn::ScalableTag<double>;
using VDraws = hn::Vec<Draws>;
constexpr int64_t kBlocksAtOnce = hn::MaxLanes(Draws());
static_assert(kDrawGroup % (2 * kBlocksAtOnce) == 0);

// Of the low half of each lane.
HWY_INLINE VDraws product_of(VDraws words, uint32_t factor) {
  return hn::MulEven(hn::BitCast(Bits(), words), hn::Set(Bits(), factor));
}

HWY_INLINE VDraws joined(VDraws low, VDraws high) {
  return hn::Or(hn::And(low, hn::Set(Draws(), UINT32_MAX)), hn::ShiftLeft<32>(high));
}

// Each round waits for the one before, so several vectors of blocks are made together.
constexpr int kChains = 4;
constexpr int64_t kBatchDraws = 2 * kChains * kBlocksAtOnce;

// Each lane makes a block. Its four words are the low halves of four vectors.
HWY_INLINE void draw_batch(RandomStream stream, uint64_t first_block, uint64_t* draws) {
  const Draws d;
  VDraws words[kChains][4];
  for (int i = 0; i < kChains; ++i) {
    words[i][0] = hn::Set(d, first_block + i * kBlocksAtOnce) + hn::Iota(d, 0);
    words[i][1] = hn::ShiftRight<32>(words[i][0]);
    words[i][2] = hn::Set(d, stream.offset);
    words[i][3] = hn::ShiftRight<32>(words[i][2]);
  }
  VDraws key0 = hn::Set(d, stream.seed);
  VDraws key1 = hn::ShiftRight<32>(key0);
  for (int round = 0; round < 10; ++round) {
#pragma GCC unroll 4
    for (auto& x : words) {
      const VDraws first = product_of(x[0], 0xD2511F53);
      const VDraws second = product_of(x[2], 0xCD9E8D57);
      x[0] = hn::Xor(hn::ShiftRight<32>(second), hn::Xor(x[1], key0));
      x[1] = second;
      x[2] = hn::Xor(hn::ShiftRight<32>(first), hn::Xor(x[3], key1));
      x[3] = first;
    }
    key0 = key0 + hn::Set(d, 0x9E3779B9);
    key1 = key1 + hn::Set(d, 0xBB67AE85);
  }
  for (const auto& x : words) {
    hn::StoreInterleaved2(joined(x[0], x[1]), joined(x[2], x[3]), d, draws);
    draws += 2 * kBlocksAtOnce;
  }
}

void draw(RandomStream stream, int64_t first_group, int64_t groups, uint64_t* draws) {
  const uint64_t first_block = static_cast<uint64_t>(first_group) * (kDrawGroup / 2);
  uint64_t spare[kBatchDraws];
  for (int64_t at = 0, count = groups * kDrawGroup; at < count; at += kBatchDraws) {
    const bool fits = at + kBatchDraws <= count;
    draw_batch(stream, first_block + at / 2, fits ? draws + at : spare);
    if (!fits) std::copy_n(spare, count - at, draws + at);
  }
}

HWY_INLINE hn::Vec<Doubles> one_plus_fraction(VDraws draws) {
  const VDraws one = hn::BitCast(Draws(), hn::Set(Doubles(), 1));
  return hn::BitCast(Doubles(), hn::Or(hn::ShiftRight<12>(draws), one));
}

void to_normal(const uint64_t* draws, int64_t groups, double* values) {
  const Doubles d;
  for (int64_t at = 0; at < groups * kDrawGroup; at += 2 * kBlocksAtOnce) {
    VDraws first;
    VDraws second;
    hn::LoadInterleaved2(Draws(), draws + at, first, second);
    const auto radius =
        hn::Sqrt(hn::Set(d, -2) * hn::Log(d, hn::Set(d, 2) - one_plus_fraction(first)));
    const auto angle =
        (one_plus_fraction(second) - hn::Set(d, 1)) * hn::Set(d, 2 * std::numbers::pi);
    hn::StoreInterleaved2(radius * hn::Cos(d, angle), radius * hn::Sin(d, angle), d, values + at);
  }
}

void keep_bits(RandomStream stream, int64_t first_group, int64_t groups, uint64_t threshold,
               uint8_t* bits) {
  const VBits least = hn::Set(Bits(), static_cast<uint32_t>(threshold));
  constexpr int64_t kGroupsAtOnce = 16;
  uint64_t ahead[kGroupsAtOnce * kDrawGroup];
  for (int64_t i = 0; i < groups; ++i) {
    if (i % kGroupsAtOnce == 0) {
      draw(stream, first_group + i, std::min(kGroupsAtOnce, groups - i), ahead);
    }
    uint64_t* draws = ahead + i % kGroupsAtOnce * kDrawGroup;
    uint32_t dropped = threshold > UINT32_MAX ? UINT32_MAX : 0;
    for (size_t at = 0; at < kKeepBitGroup; at += kLanes) {
      const VBits words = load(Bits(), reinterpret_cast<std::byte*>(draws) + at * sizeof(uint32_t));
      uint64_t some = 0;
      hn::StoreMaskBits(Bits(), words < least, reinterpret_cast<uint8_t*>(&some));
      dropped |= static_cast<uint32_t>(some) << at;
    }
    const uint32_t kept = ~dropped;
    std::memcpy(bits + i * sizeof(kept), &kept, sizeof(kept));
  }
}

RandomKernels functions() { return {draw, to_normal, keep_bits}; }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

RandomKernels random_kernels() { return FOOTHILL_DISPATCH(functions)(); }

}  // namespace foothill
#endif
