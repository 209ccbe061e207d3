// The reference picks between a value's two neighbours in a sorted list of the target's values.
#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace AscendC;
using enum RoundMode;

constexpr RoundMode kFive[] = {CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC};

long double pick(long double value, long double below, long double above, bool below_is_even,
                 RoundMode mode) {
  if (value == below) return below;
  const long double nearer_zero = value > 0 ? below : above;
  const long double further = value > 0 ? above : below;
  if (mode == CAST_FLOOR) return below;
  if (mode == CAST_CEIL) return above;
  if (mode == CAST_TRUNC) return nearer_zero;
  if (mode == CAST_ODD) return below_is_even ? above : below;
  if (value - below != above - value) return value - below < above - value ? below : above;
  return mode == CAST_ROUND ? further : below_is_even ? below : above;
}

// Every finite value in rising order. Those at even places have an even last bit.
Numbers values_of_format(int fraction_bits, int lowest_exponent, int highest_exponent) {
  Numbers positive;
  for (int exponent = lowest_exponent - 1; exponent <= highest_exponent; ++exponent) {
    const int hidden = exponent < lowest_exponent ? 0 : 1 << fraction_bits;
    for (int fraction = 0; fraction < 1 << fraction_bits; ++fraction) {
      positive.push_back(
          std::ldexp(hidden + fraction, std::max(exponent, lowest_exponent) - fraction_bits));
    }
  }
  return positive;
}

double rounded_in(const Numbers& positive, double value, RoundMode mode) {
  const size_t place =
      std::upper_bound(positive.begin(), positive.end(), std::abs(value)) - positive.begin() - 1;
  if (std::abs(value) == positive[place]) return value;
  const double low = positive[place];
  const double high = positive[place + 1];
  return value > 0 ? pick(value, low, high, place % 2 == 0, mode)
                   : pick(value, -high, -low, place % 2 != 0, mode);
}

template <class To, class From>
Numbers cast(const std::vector<From>& values, RoundMode mode) {
  Numbers result;
  on_cores(1, [&] {
    Locals locals;
    const auto to = locals.empty<To>(values.size());
    Cast(to, locals.of<From>(values), mode, values.size());
    result = values_of(to, values.size());
  });
  return result;
}

template <class To>
void check_narrowing(const Numbers& positive, RoundMode mode) {
  std::mt19937 random(7);
  std::vector<float> inputs;
  for (int i = 0; i < 1500; ++i) {
    const size_t place = i < 20 ? i : random() % (positive.size() - 1);
    const auto middle = static_cast<float>((positive[place] + positive[place + 1]) / 2);
    for (const float value :
         {middle, std::nextafter(middle, 0.0F), std::nextafter(middle, INFINITY),
          static_cast<float>(positive[place])}) {
      inputs.push_back(i % 2 == 0 ? value : -value);
    }
  }
  const Numbers found = cast<To>(inputs, mode);
  for (size_t i = 0; i < inputs.size(); ++i) {
    ASSERT_EQ(found[i], rounded_in(positive, inputs[i], mode))
        << inputs[i] << " in mode " << static_cast<int>(mode);
  }
}

TEST(Cast, FloatToSixteenBitsInEveryMode) {
  const Numbers halves = values_of_format(10, -14, 15);
  for (const RoundMode mode : kFive) {
    check_narrowing<half>(halves, mode);
    check_narrowing<bfloat16_t>(values_of_format(7, -126, 127), mode);
  }
  check_narrowing<half>(halves, CAST_ODD);
  check_narrowing<half>(halves, CAST_NONE);
}

TEST(Cast, OverflowFollowsTheMode) {
  const std::vector<float> huge = {1e6, -1e6, INFINITY};
  EXPECT_EQ(cast<half>(huge, CAST_RINT), (Numbers{INFINITY, -INFINITY, INFINITY}));
  EXPECT_EQ(cast<half>(huge, CAST_FLOOR), (Numbers{65504, -INFINITY, INFINITY}));
  EXPECT_EQ(cast<half>(huge, CAST_TRUNC), (Numbers{65504, -65504, INFINITY}));
}

TEST(Cast, RealsToWholeNumbers) {
  std::vector<float> inputs;
  for (int quarters = -20; quarters <= 20; ++quarters)
    inputs.push_back(static_cast<float>(quarters) / 4);
  for (const RoundMode mode : kFive) {
    const Numbers expected = numbers(inputs.size(), [&](int i) {
      const int below = (i - 20 + 400) / 4 - 100;
      return pick(inputs[i], below, below + 1, below % 2 == 0, mode);
    });
    EXPECT_EQ(cast<int32_t>(inputs, mode), expected);
    EXPECT_EQ(cast<int64_t>(inputs, mode), expected);
    EXPECT_EQ(cast<float>(inputs, mode), expected);
    EXPECT_EQ(cast<int8_t>(std::vector<half>(inputs.begin(), inputs.end()), mode), expected);
    EXPECT_EQ(cast<int4b_t>(std::vector<half>(inputs.begin(), inputs.end()), mode), expected);
    EXPECT_EQ(cast<int32_t>(std::vector<bfloat16_t>(inputs.begin(), inputs.end()), mode), expected);
  }
}

TEST(Cast, IntegersSaturateAndNanIsZero) {
  EXPECT_EQ(cast<int32_t>(std::vector<float>{NAN, 3e9, -INFINITY}, CAST_TRUNC),
            (Numbers{0, INT32_MAX, INT32_MIN}));
  EXPECT_EQ(cast<int64_t>(std::vector<float>{1e30, -1e30}, CAST_TRUNC), (Numbers{0x1p63, -0x1p63}));
  EXPECT_EQ(cast<uint8_t>(std::vector<half>{-3, 300}, CAST_NONE), (Numbers{0, 255}));
  EXPECT_EQ(cast<int16_t>(std::vector<int32_t>{40000, -40000, -5}, CAST_NONE),
            (Numbers{32767, -32768, -5}));
  EXPECT_EQ(cast<half>(std::vector<int4b_t>{-8, 7, -1}, CAST_NONE), (Numbers{-8, 7, -1}));
}

TEST(Cast, Int64ToFloatRoundsOnce) {
  constexpr int64_t kStep = int64_t{1} << 37;  // Between floats from 2^60 up.
  for (const RoundMode mode : kFive) {
    for (const int64_t sign : {1, -1}) {
      std::vector<int64_t> inputs;
      for (const int64_t rest :
           {int64_t{0}, int64_t{1}, kStep / 2 - 1, kStep / 2, kStep / 2 + 1, kStep + kStep / 2}) {
        inputs.push_back(sign * ((int64_t{1} << 60) + rest));
      }
      EXPECT_EQ(cast<float>(inputs, mode), numbers(inputs.size(), [&](int i) {
                  const int64_t below = inputs[i] & -kStep;
                  return pick(inputs[i], below, below + kStep, (below & kStep) == 0, mode);
                }));
    }
  }
}

TEST(Cast, RepeatFormsScalesAndScalars) {
  on_cores(1, [] {
    Locals locals;
    const auto narrow = locals.filled<half>(128, -1);
    const auto wide = locals.filled<float>(128, -1);
    Cast(narrow, locals.of<float>(counting(128)), CAST_NONE, 64, 2, {1, 1, 4, 8});
    Cast<float, half>(wide, narrow, CAST_NONE, 60, 2, {1, 1, 8, 4});
    EXPECT_EQ(values_of(wide), numbers(128, [](int i) { return i % 64 < 60 ? i : -1; }));

    SetDeqScale(half{0.25});
    Cast(narrow, locals.of<int32_t>(Numbers{3, 200000}), CAST_NONE, 2);
    EXPECT_EQ(values_of(narrow, 2), (Numbers{0.75, 49984}));
    EXPECT_EQ((ScalarCast<float, int32_t, CAST_CEIL>(2.25F)), 3);
  });
}

TEST(Numbers, ScalarsKeepTheirTypeAndTheirBits) {
  half x = 2048;
  const volatile half& seen = x;
  static_assert(std::is_same_v<decltype(x > 0 ? -x : x * x), half> && std::is_trivial_v<half>);
  EXPECT_EQ(x + half{1}, 2048);
  EXPECT_EQ(x + 1, 2049);
  EXPECT_EQ(max(--x, half{1}), 2047);
  EXPECT_EQ(half{seen}, 2047);
  EXPECT_EQ(ToFloat(half{1 + 0x1p-10}), 1 + 0x1p-10F);
  EXPECT_EQ(AlignUp(int64_t{5'000'000'001}, 32), 5'000'000'032);
  EXPECT_EQ(std::min(Ceil(7, 2), 9U), 4);
}

TEST(Numbers, HalfRoundsOnceFromADouble) {
  static_assert(half{1.5} == 1.5F && sizeof(half) == 2 && sizeof(bfloat16_t) == 2);
  EXPECT_EQ(half{1 + 0x1p-11 + 0x1p-40}, 1 + 0x1p-10F);
  EXPECT_EQ(half{-1 - 0x3p-11 + 0x1p-40}, -1 - 0x1p-10F);
  EXPECT_EQ(half{1 + 0x1p-11}, 1);
  EXPECT_EQ(std::bit_cast<uint16_t>(ToBfloat16(1 + 0x3p-8F)), 0x3F82);
  EXPECT_TRUE(std::isnan(ToFloat(ToBfloat16(std::bit_cast<float>(0x7F80'0001)))));
}

}  // namespace
}  // namespace foothill::test
