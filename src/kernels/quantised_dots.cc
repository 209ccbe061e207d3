// Each 16 bytes of a vector belong to another column, so a row's elements are shared by all of them
// and no depth leaves a ragged vector. A lane holds several codes. Each in turn is moved to the top
// of the lane, where it has its sign and converts exactly to its value times a power of two.
#include "kernels/quantised_dots.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantised_dots.cc"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int kLanesOfColumn = 4;

template <int kBits>
void arrange(const float* __restrict x, int64_t count, float* __restrict arranged) {
  constexpr int kInLane = 32 / kBits;
  for (int64_t first = 0; first < count; first += kLanesOfColumn * kInLane) {
    for (int code = 0; code < kInLane; ++code) {
      for (int lane = 0; lane < kLanesOfColumn; ++lane) {
        arranged[first + code * kLanesOfColumn + lane] = x[first + lane * kInLane + code];
      }
    }
  }
}

#if HWY_TARGET == HWY_SCALAR

template <int kBits>
float dot_of_block(const float* x, const std::byte* codes) {
  constexpr int kInLane = 32 / kBits;
  float sum = 0;
  for (int word = 0; word < kCodeBlock / kInLane; ++word) {
    const auto lane = load_unaligned<uint32_t>(codes + word * sizeof(uint32_t));
    const float* own = x + word / kLanesOfColumn * kLanesOfColumn * kInLane + word % kLanesOfColumn;
    for (int code = 0; code < kInLane; ++code) {
      const int32_t value = static_cast<int32_t>(lane << (32 - (code + 1) * kBits)) >> (32 - kBits);
      sum += own[code * kLanesOfColumn] * static_cast<float>(value);
    }
  }
  return sum;
}

template <int kBits>
void dots(const QuantisedDots& job) {
  for (int64_t column = 0; column < job.count; ++column) {
    const std::byte* codes = job.columns + column * job.pitch;
    float sum = 0;
    for (int64_t block = 0; block < job.groups * job.blocks_in_group; ++block) {
      sum += dot_of_block<kBits>(job.x + block * kCodeBlock, codes + block * 4 * kBits) *
             job.scales[column * job.groups + block / job.blocks_in_group];
    }
    job.out[column] = sum;
  }
}

constexpr QuantisedKernel kByteDots = dots<8>;
constexpr QuantisedKernel kNibbleDots = dots<4>;

#else

constexpr int kColumnsInVector = kLanes / kLanesOfColumn;
constexpr int kVectors = 2;
constexpr int kColumnsAtOnce = kVectors * kColumnsInVector;

// 16 bytes from each of several columns.
template <class D = Ints>
HWY_INLINE hn::Vec<D> side_by_side(const std::byte* first, int64_t pitch, D d = D()) {
  constexpr int kColumns = hn::MaxLanes(D()) / kLanesOfColumn;
  if constexpr (kColumns == 1) {
    return load(d, first);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, side_by_side(first + kColumns / 2 * pitch, pitch, half),
                       side_by_side(first, pitch, half));
  }
}

HWY_INLINE VFloat scales_side_by_side(const float* first, int64_t pitch) {
  VFloat all = hn::Set(Floats(), first[(kColumnsInVector - 1) * pitch]);
#pragma GCC unroll 4
  for (int i = kColumnsInVector - 1; i > 0; --i) {
    all = hn::IfThenElse(hn::FirstN(Floats(), i * kLanesOfColumn),
                         hn::Set(Floats(), first[(i - 1) * pitch]), all);
  }
  return all;
}

// That byte of each lane, times 2^24.
template <int kByte>
HWY_INLINE VFloat raised_byte(VInt lanes) {
  if constexpr (kByte == 0) {
    return hn::ConvertTo(Floats(), hn::ShiftLeft<24>(lanes));
  } else if constexpr (kByte == 3) {
    return hn::ConvertTo(Floats(), lanes & hn::Set(Ints(), -(1 << 24)));
  } else {
    constexpr int32_t kFirst = kByte << 24 | 0x80'80'80;
    alignas(16) static constexpr int32_t kPicks[] = {kFirst, kFirst + (4 << 24), kFirst + (8 << 24),
                                                     kFirst + (12 << 24)};
    return hn::ConvertTo(Floats(), hn::TableLookupBytesOr0(lanes, hn::LoadDup128(Ints(), kPicks)));
  }
}

// Each lane's four bytes times the elements that lie `kStep` codes apart in x.
template <int kStep>
HWY_INLINE VFloat dot_of_bytes(const float* x, VInt lanes) {
  const Floats d;
  constexpr int kApart = kStep * kLanesOfColumn;
  VFloat sum = hn::LoadDup128(d, x) * raised_byte<0>(lanes);
  sum = hn::MulAdd(hn::LoadDup128(d, x + kApart), raised_byte<1>(lanes), sum);
  sum = hn::MulAdd(hn::LoadDup128(d, x + 2 * kApart), raised_byte<2>(lanes), sum);
  return hn::MulAdd(hn::LoadDup128(d, x + 3 * kApart), raised_byte<3>(lanes), sum);
}

// Each of these has the sums of a block of x times a block of each column, in units of kUnit.

struct ByteCodes {
  static constexpr int64_t kBytes = kCodeBlock;
  static constexpr float kUnit = 0x1p-24F;

  static HWY_INLINE VFloat dot(const float* x, const std::byte* codes, int64_t pitch) {
    return dot_of_bytes<1>(x, side_by_side(codes, pitch)) +
           dot_of_bytes<1>(x + kCodeBlock / 2, side_by_side(codes + kBytes / 2, pitch));
  }
};

struct NibbleCodes {
  static constexpr int64_t kBytes = kCodeBlock / 2;
  static constexpr float kUnit = HWY_TARGET == HWY_AVX3 ? 1 : 0x1p-28F;

  static HWY_INLINE VFloat dot(const float* x, const std::byte* codes, int64_t pitch) {
    VInt lanes = side_by_side(codes, pitch);
#if HWY_TARGET == HWY_AVX3
    // The permutation looks at only four bits of each index.
    alignas(64) static constexpr float kValues[] = {0,  1,  2,  3,  4,  5,  6,  7,
                                                    -8, -7, -6, -5, -4, -3, -2, -1};
    const Floats d;
    VFloat sum = hn::Zero(d);
#pragma GCC unroll 8
    for (int code = 0; code < 8; ++code, lanes = hn::ShiftRight<4>(lanes)) {
      const VFloat value = hn::TableLookupLanes(hn::Load(d, kValues), hn::IndicesFromVec(d, lanes));
      sum = hn::MulAdd(hn::LoadDup128(d, x + code * kLanesOfColumn), value, sum);
    }
    return sum;
#else
    const VInt high_halves = hn::Set(Ints(), ~0x0F'0F'0F'0F);
    return dot_of_bytes<2>(x, hn::ShiftLeft<4>(lanes) & high_halves) +
           dot_of_bytes<2>(x + kLanesOfColumn, lanes & high_halves);
#endif
  }
};

#if HWY_TARGET == HWY_AVX2
// AVX2 has no quick way to turn nibbles into floats, but it multiplies 32 bytes at once. So the
// eight elements of x that meet a lane become integers of 22 bits with one scale, in three digits
// of base 128. That is exact for a float16 within 2^10 of the largest of the eight.
struct NibblesByDigits {
  static constexpr int64_t kBytes = kCodeBlock / 2;
  static constexpr float kUnit = 1;
  static constexpr int kDigits = 3;
  // A block of x is eight rows of 16 bytes. The first six are each digit's even and odd elements.
  static constexpr int kExcessRow = 6;
  static constexpr int kScaleRow = 7;

  // Returns false if rounding would cost more than summing in float32 may. The smallest elements
  // are the measure of that, since a large one may meet a code of zero.
  static bool split(const float* x, int64_t count, float* prepared) {
    const hn::Full128<float> d;
    const hn::Full128<int32_t> di;
    auto lost = hn::Zero(d);
    auto smallest_sum = hn::Zero(d);
    for (int64_t first = 0; first < count; first += kCodeBlock) {
      float block[kCodeBlock];
      arrange<4>(x + first, kCodeBlock, block);
      auto largest = hn::Set(d, 0x1p-100F);
      auto smallest = hn::Set(d, std::numeric_limits<float>::max());
      for (int64_t at = 0; at < kCodeBlock; at += kLanesOfColumn) {
        largest = hn::Max(largest, hn::Abs(hn::LoadU(d, block + at)));
        smallest = hn::Min(smallest, hn::Abs(hn::LoadU(d, block + at)));
      }
      smallest_sum += smallest * hn::Set(d, 0x1p-24F);
      const auto power = largest & hn::Set(d, std::numeric_limits<float>::infinity());
      const auto scale = power * hn::Set(d, 0x1p-20F);
      const auto inverse = hn::Set(d, 1) / scale;
      hn::Vec<decltype(di)> rows[kExcessRow + 1];
      for (auto& row : rows) row = hn::Zero(di);
#pragma GCC unroll 8
      for (int code = 0; code < 8; ++code) {
        const auto element = hn::LoadU(d, block + code * kLanesOfColumn);
        const auto whole = hn::Min(hn::NearestInt(element * inverse), hn::Set(di, (1 << 21) - 1));
        lost += hn::Abs(hn::NegMulAdd(hn::ConvertTo(d, whole), scale, element));
        rows[kExcessRow] += hn::ShiftLeft<3>(whole);
#pragma GCC unroll 3
        for (int digit = 0; digit < kDigits; ++digit) {
          const auto byte =
              hn::ShiftRightSame(whole, 7 * digit) & hn::Set(di, digit + 1 < kDigits ? 127 : 255);
          auto& row = rows[2 * digit + code % 2];
          row = row | hn::ShiftLeftSame(byte, code / 2 * 8);
        }
      }
      for (int row = 0; row <= kExcessRow; ++row) {
        hn::StoreU(hn::BitCast(d, rows[row]), d, prepared + first + row * kLanesOfColumn);
      }
      hn::StoreU(scale, d, prepared + first + kScaleRow * kLanesOfColumn);
    }
    // An infinity or a NaN has made the loss NaN.
    return hn::GetLane(hn::SumOfLanes(d, lost)) <=
           hn::GetLane(hn::SumOfLanes(d, smallest_sum)) * static_cast<float>(count);
  }

  static HWY_INLINE VFloat dot(const float* x, const std::byte* codes, int64_t pitch) {
    const auto row = [&](int number) HWY_ATTR {
      return hn::BitCast(Ints(), hn::LoadDup128(Floats(), x + number * kLanesOfColumn));
    };
    // The instruction takes unsigned codes, so each is 8 too large.
    const VInt raised = side_by_side(codes, pitch) ^ hn::Set(Ints(), ~0x77'77'77'77);
    const VInt evens = raised & hn::Set(Ints(), 0x0F'0F'0F'0F);
    const VInt odds = hn::ShiftRight<4>(raised) & hn::Set(Ints(), 0x0F'0F'0F'0F);
    const auto times_digit = [&](int digit) HWY_ATTR {
      const __m256i pairs =
          _mm256_add_epi16(_mm256_maddubs_epi16(evens.raw, row(2 * digit).raw),
                           _mm256_maddubs_epi16(odds.raw, row(2 * digit + 1).raw));
      return VInt{_mm256_madd_epi16(pairs, _mm256_set1_epi16(1 << 7 * digit))};
    };
    const VInt sum = (times_digit(0) - row(kExcessRow)) + (times_digit(1) + times_digit(2));
    return hn::ConvertTo(Floats(), sum) * hn::BitCast(Floats(), row(kScaleRow));
  }
};
#endif

// kColumnsAtOnce columns from `first` on. Pitches of 0 make them all the same one.
template <class Codes>
HWY_INLINE void dots_at(const QuantisedDots& job, int64_t first, int64_t pitch, int64_t scale_pitch,
                        int64_t lead, float (&totals)[kVectors * kLanes]) {
  const std::byte* codes = job.columns + first * job.pitch;
  const std::byte* const start = codes;
  const float* scales = job.scales + first * job.groups;
  VFloat sums[kVectors];
  for (VFloat& sum : sums) sum = hn::Zero(Floats());
  const float* const end = job.x + job.groups * job.blocks_in_group * kCodeBlock;
  int64_t left = job.blocks_in_group;
  for (const float* x = job.x; x < end; x += kCodeBlock, codes += Codes::kBytes) {
    // The columns of a later step are fetched in the order of their addresses.
    prefetch<kColumnsAtOnce * Codes::kBytes>(start, lead);
    lead += kColumnsAtOnce * Codes::kBytes;
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      const int64_t column = int64_t{v} * kColumnsInVector;
      sums[v] =
          hn::MulAdd(Codes::dot(x, codes + column * pitch, pitch),
                     scales_side_by_side(scales + column * scale_pitch, scale_pitch), sums[v]);
    }
    if (--left == 0) ++scales, left = job.blocks_in_group;
  }
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) {
    const VFloat pairs = sums[v] + hn::Shuffle2301(sums[v]);
    hn::StoreU((pairs + hn::Shuffle1032(pairs)) * hn::Set(Floats(), Codes::kUnit), Floats(),
               totals + v * kLanes);
  }
}

template <class Codes>
void dots(const QuantisedDots& given) {
  constexpr int64_t kLeastLead = 2048;
  const QuantisedDots job = given;
  const int64_t step = kColumnsAtOnce * job.pitch;
  const int64_t lead = step * (kLeastLead / std::max<int64_t>(std::abs(step), 1) + 1);
  float totals[kVectors * kLanes];
  int64_t first = 0;
  for (; first + kColumnsAtOnce <= job.count; first += kColumnsAtOnce) {
    dots_at<Codes>(job, first, job.pitch, job.groups, lead, totals);
    for (int i = 0; i < kColumnsAtOnce; ++i) job.out[first + i] = totals[i * kLanesOfColumn];
  }
  for (; first < job.count; ++first) {
    dots_at<Codes>(job, first, 0, 0, 0, totals);
    job.out[first] = totals[0];
  }
}

constexpr QuantisedKernel kByteDots = dots<ByteCodes>;
constexpr QuantisedKernel kNibbleDots = dots<NibbleCodes>;

#endif

QuantisedKernel prepare(aclDataType codes, const float* x, int64_t count, float* prepared) {
  if (codes == ACL_INT8) {
    arrange<8>(x, count, prepared);
    return kByteDots;
  }
#if HWY_TARGET == HWY_AVX2
  if (NibblesByDigits::split(x, count, prepared)) return dots<NibblesByDigits>;
#endif
  arrange<4>(x, count, prepared);
  return kNibbleDots;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

QuantisedKernel prepare_for_codes(aclDataType codes, const float* x, int64_t count,
                                  float* prepared) {
  return FOOTHILL_DISPATCH(prepare)(codes, x, count, prepared);
}

}  // namespace foothill
#endif
