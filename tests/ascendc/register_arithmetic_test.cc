#include "support/session_950.h"
// The header above chooses the chip.
#include <cmath>
#include <numeric>

namespace foothill::test {
namespace {

using namespace AscendC;
using namespace AscendC::MicroAPI;

// Small multiples of a quarter, so that every type computes them exactly.
double first(int lane) { return (lane % 13 - 6) * 0.75; }
double second(int lane) { return (lane % 5 + 1) * (lane % 2 == 0 ? 0.5 : -2); }
bool is_on(int lane) { return lane % 3 != 1; }

#define EXPECT_LANES(call, formula)                                                               \
  dst = bench.holding<T>(Numbers(kCount, 3));                                                     \
  call;                                                                                           \
  EXPECT_EQ(bench.read(dst),                                                                      \
            numbers(kCount,                                                                       \
                    [&](int i) {                                                                  \
                      [[maybe_unused]] const auto x = static_cast<Exact>(+static_cast<T>(xs[i])); \
                      [[maybe_unused]] const auto y = static_cast<Exact>(+static_cast<T>(ys[i])); \
                      return is_on(i) ? static_cast<double>(static_cast<T>(formula)) : 0;         \
                    }))                                                                           \
      << #call

template <class T>
void check_arithmetic() {
  using Exact = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
  constexpr int kCount = 256 / sizeof(T);
  constexpr int kScale = std::is_integral_v<T> ? 4 : 1;
  const Numbers xs = numbers(kCount, [](int i) { return kScale * first(i); });
  const Numbers ys = numbers(kCount, [](int i) { return kScale * second(i); });
  on_bench([&](Bench& bench) {
    const auto a = bench.holding<T>(xs);
    const auto b = bench.holding<T>(ys);
    const MaskReg on = bench.mask_where<T>(is_on);
    RegTensor<T> dst;
    EXPECT_LANES(Add(dst, a, b, on), x + y);
    EXPECT_LANES(Sub(dst, a, b, on), x - y);
    EXPECT_LANES(Mul(dst, a, b, on), x * y);
    EXPECT_LANES(Div(dst, a, b, on), x / y);
    EXPECT_LANES(Max(dst, a, b, on), std::max(x, y));
    EXPECT_LANES(Min(dst, a, b, on), std::min(x, y));
    EXPECT_LANES(Abs(dst, a, on), std::abs(x));
    EXPECT_LANES(Neg(dst, a, on), -x);
    EXPECT_LANES(Relu(dst, a, on), x > 0 ? x : 0);
    EXPECT_LANES(AbsSub(dst, a, b, on), std::abs(x - y));
    EXPECT_LANES(MulAddDst(dst, a, b, on), x * y + 3);
    EXPECT_LANES(FusedMulDstAdd(dst, a, b, on), 3 * x + y);
    EXPECT_LANES(FusedAbsSub(dst, a, b, on), std::abs(x - y));
    EXPECT_LANES(MulDstAdd(dst, a, b, on), 3 * x + y);
    EXPECT_LANES(Adds(dst, a, 2, on), x + 2);
    EXPECT_LANES(Muls(dst, a, -2, on), x * -2);
    EXPECT_LANES(Maxs(dst, a, 1, on), x > 1 ? x : 1);
    EXPECT_LANES(Mins(dst, a, 1, on), x < 1 ? x : 1);
    EXPECT_LANES(Axpy(dst, a, 2, on), 2 * x + 3);
    if constexpr (std::is_integral_v<T>) {
      EXPECT_LANES(And(dst, a, b, on), (x & y));
      EXPECT_LANES(Or(dst, a, b, on), x | y);
      EXPECT_LANES(Xor(dst, a, b, on), x ^ y);
      EXPECT_LANES(Not(dst, a, on), ~x);
      EXPECT_LANES(ShiftLefts(dst, a, 2, on), x * 4);
      EXPECT_LANES(ShiftRights(dst, a, 2, on), x >> 2);
      const auto counts = bench.holding<T>(numbers(kCount, [](int i) { return i % 3; }));
      EXPECT_LANES(ShiftLeft(dst, a, counts, on), x * (1 << i % 3));
      EXPECT_LANES(ShiftRight(dst, a, counts, on), x >> i % 3);
    } else {
      EXPECT_LANES(LeakyRelu(dst, a, 0.5, on), x < 0 ? x / 2 : x);
      EXPECT_LANES(Prelu(dst, a, b, on), x < 0 ? x * y : x);
      EXPECT_LANES((Truncate<T, RoundMode::CAST_FLOOR>(dst, a, on)), std::floor(x));
      EXPECT_LANES((Truncate<T, RoundMode::CAST_ROUND>(dst, a, on)), std::round(x));
    }
    dst = b;
    Add<T, MaskMergeMode::MERGING>(dst, a, a, on);
    EXPECT_EQ(bench.read(dst),
              numbers(kCount, [&](int i) { return is_on(i) ? 2 * xs[i] : ys[i]; }));
  });
}

TEST(RegisterArithmetic, MatchesPlainFormulasInEachWidth) {
  check_arithmetic<float>();
  check_arithmetic<half>();
  check_arithmetic<int8_t>();
  check_arithmetic<int64_t>();
}

TEST(RegisterArithmetic, TranscendentalsAreAsAccurateAsFloat) {
  on_bench([](Bench& bench) {
    const Numbers xs = numbers(64, [](int i) { return 0.125 + i / 8.0; });
    const auto a = bench.holding<float>(xs);
    const auto one = bench.holding<float>(Numbers(64, 1));
    const MaskReg all = CreateMask<float>();
    RegTensor<float> dst;
    const auto expect = [&](double (*formula)(double)) {
      const Numbers got = bench.read(dst);
      for (int i = 0; i < 64; ++i) EXPECT_FLOAT_EQ(got[i], formula(xs[i])) << i;
    };
    Exp(dst, a, all), expect(std::exp);
    Log(dst, a, all), expect(std::log);
    Log2(dst, a, all), expect(std::log2);
    Log10(dst, a, all), expect(std::log10);
    Sqrt(dst, a, all), expect(std::sqrt);
    ExpSub(dst, a, one, all), expect([](double x) { return std::exp(x - 1); });
    FusedExpSub(dst, one, a, all), expect([](double x) { return std::exp(1 - x); });
    const auto pairs = bench.holding<half>(numbers(128, [&](int i) { return i % 2 * xs[i / 2]; }));
    ExpSub<float, half, RegLayout::ONE>(dst, pairs, bench.holding<half>(Numbers(128, 2)),
                                        CreateMask<half>());
    expect([](double x) { return std::exp(x - 2); });
  });
}

TEST(RegisterArithmetic, KeepsAllBitsOfWideIntegers) {
  on_bench([](Bench& bench) {
    using Pair = RegTensor<uint64_t, RegTraitNumTwo>;
    constexpr uint64_t kLarge = UINT64_MAX - 70;
    uint32_t count = 50;
    const MaskReg on = UpdateMask<uint64_t, RegTraitNumTwo>(count);
    Pair a;
    Pair three;
    Pair dst;
    Arange(a, kLarge);
    Duplicate(three, 3);
    uint64_t* const out = bench.memory<uint64_t>(Numbers(64));
    const auto expect = [&](const auto& formula) {
      StoreAlign(out, dst, on);
      for (int i = 0; i < 64; ++i) EXPECT_EQ(out[i], i < 50 ? formula(kLarge + i) : 0) << i;
    };
    Div(dst, a, three, on), expect([](uint64_t x) { return x / 3; });
    Max(dst, a, three, on), expect([](uint64_t x) { return x; });
    ShiftRights(dst, a, 1, on), expect([](uint64_t x) { return x >> 1; });
    MaskReg above;
    Compare<uint64_t, CMPMODE::GT>(above, a, three, on);
    EXPECT_EQ(bench.read_mask<float>(above), numbers(64, [](int i) { return i < 50; }));
  });
}

TEST(RegisterArithmetic, CarriesAndLongProducts) {
  on_bench([](Bench& bench) {
    const auto x = [](int i) { return uint64_t{0x0400'0001} * i; };
    const auto y = [](int i) { return uint64_t{0xC000'0000} - i; };
    const auto a = bench.holding<uint32_t>(numbers(64, x));
    const auto b = bench.holding<uint32_t>(numbers(64, y));
    const MaskReg all = CreateMask<uint32_t>();
    RegTensor<uint32_t> low;
    RegTensor<uint32_t> high;
    Mull(low, high, a, b, all);
    EXPECT_EQ(bench.read(low), numbers(64, [&](int i) { return x(i) * y(i) & UINT32_MAX; }));
    EXPECT_EQ(bench.read(high), numbers(64, [&](int i) { return x(i) * y(i) >> 32; }));
    MaskReg carry;
    AddC(carry, low, a, b, all, all);
    EXPECT_EQ(bench.read(low), numbers(64, [&](int i) { return (x(i) + y(i) + 1) & UINT32_MAX; }));
    EXPECT_EQ(bench.read_mask<float>(carry),
              numbers(64, [&](int i) { return (x(i) + y(i) + 1) >> 32; }));
    AddCarryOut(carry, low, a, b, all);
    EXPECT_EQ(bench.read_mask<float>(carry),
              numbers(64, [&](int i) { return (x(i) + y(i)) >> 32; }));
    SubCarryOut(carry, low, b, a, all);
    EXPECT_EQ(bench.read_mask<float>(carry), numbers(64, [&](int i) { return y(i) >= x(i); }));
    Sub(carry, low, a, b, all);
    EXPECT_EQ(bench.read(low), numbers(64, [&](int i) { return (x(i) - y(i)) & UINT32_MAX; }));
    EXPECT_EQ(bench.read_mask<float>(carry), numbers(64, [&](int i) { return x(i) >= y(i); }));
  });
}

TEST(RegisterArithmetic, ComparesAndSelects) {
  on_bench([](Bench& bench) {
    const auto a = bench.holding<half>(numbers(128, first));
    const auto b = bench.holding<half>(numbers(128, second));
    MaskReg less;
    MaskReg unequal;
    Compare<half, CMPMODE::LT>(less, a, b, bench.mask_where<half>(is_on));
    CompareScalar<half, CMPMODE::NE>(unequal, a, 0.75, CreateMask<half>());
    EXPECT_EQ(bench.read_mask<half>(unequal), numbers(128, [](int i) { return first(i) != 0.75; }));
    RegTensor<half> dst;
    Select(dst, a, b, less);
    EXPECT_EQ(bench.read(dst), numbers(128, [](int i) {
                return is_on(i) ? std::min(first(i), second(i)) : second(i);
              }));
  });
}

TEST(RegisterArithmetic, Reduces) {
  on_bench([](Bench& bench) {
    const auto a = bench.holding<float>(numbers(64, first));
    const MaskReg on = bench.mask_where<float>(is_on);
    // The sums of runs of `length` lanes, and then zeros.
    const auto sums = [](int length) {
      Numbers result(64);
      for (int i = 0; i < 64; ++i) result[i / length] += is_on(i) ? first(i) : 0;
      return result;
    };
    RegTensor<float> dst;
    ReduceSum(dst, a, on);
    EXPECT_EQ(bench.read(dst), sums(64));
    ReduceDataBlock<ReduceType::SUM>(dst, a, on);
    EXPECT_EQ(bench.read(dst), sums(8));
    ReduceSumWithDataBlock(dst, a, on);
    EXPECT_EQ(bench.read(dst), sums(8));
    PairReduceElem(dst, a, on);
    EXPECT_EQ(bench.read(dst), sums(2));

    // Lanes 0 and 13 have the least value, but a mask turns them off.
    const auto whole = bench.holding<int32_t>(numbers(64, [](int i) { return i % 13 + 5; }));
    RegTensor<int32_t> found;
    Reduce<ReduceType::MIN>(found, whole, bench.mask_where<float>([](int i) { return i > 13; }));
    EXPECT_EQ(bench.read(found), numbers(64, [](int i) { return i == 0 ? 5 : i == 1 ? 26 : 0; }));
    ReduceMaxWithDataBlock(found, whole, CreateMask<float, MaskPattern::VL16>());
    EXPECT_EQ(bench.read(found), numbers(64, [](int i) {
                return i == 0 ? 12 : i == 1 ? 17 : i < 8 ? INT32_MIN : 0;
              }));
    ReduceMinWithDataBlock(found, whole, CreateMask<float, MaskPattern::VL16>());
    EXPECT_EQ(bench.read(found), numbers(64, [](int i) {
                return i < 2 ? 5 : i < 8 ? INT32_MAX : 0;
              }));
    ReduceSum(found, bench.holding<int16_t>(Numbers(128, -30000)), CreateMask<half>());
    EXPECT_EQ(bench.read(found)[0], 128 * -30000);
  });
}

TEST(RegisterArithmetic, CountsBytes) {
  on_bench([](Bench& bench) {
    const auto bytes = bench.holding<uint8_t>(numbers(256, [](int i) { return i / 2 * 2; }));
    auto counts = bench.holding<uint16_t>(Numbers(128, 7));
    Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(
        counts, bytes, CreateMask<uint8_t, MaskPattern::VL64>());
    EXPECT_EQ(bench.read(counts), numbers(128, [](int i) { return i < 64 && i % 2 == 0 ? 9 : 7; }));
    Duplicate(counts, 0);
    Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(
        counts, bytes, CreateMask<uint8_t>());
    EXPECT_EQ(bench.read(counts), numbers(128, [](int i) { return 130 + i / 2 * 2; }));
  });
}

template <RegLayout layout, SatMode saturation = SatMode::SAT,
          MaskMergeMode merge = MaskMergeMode::ZEROING, RoundMode round = RoundMode::CAST_RINT>
constexpr CastTrait kTrait = {layout, saturation, merge, round};

TEST(RegisterCast, PlacesNarrowLanesByTheLayout) {
  on_bench([](Bench& bench) {
    const MaskReg all = CreateMask<uint8_t>();
    RegTensor<float> wide;
    Cast<float, half, kTrait<RegLayout::ONE>>(wide, bench.holding<half>(counting(128)), all);
    EXPECT_EQ(bench.read(wide), numbers(64, [](int i) { return 2 * i + 1; }));

    auto bytes = bench.holding<uint8_t>(Numbers(256, 200));
    Cast<uint8_t, float, kTrait<RegLayout::TWO, SatMode::SAT, MaskMergeMode::MERGING>>(
        bytes, wide, CreateMask<float, MaskPattern::H>());
    EXPECT_EQ(bench.read(bytes),
              numbers(256, [](int i) { return i % 4 == 2 && i < 128 ? i / 2 : 200; }));

    RegTensor<half> scaled;
    MulsCast<half, float, float, RegLayout::ONE>(scaled, wide, 2.0F, all);
    EXPECT_EQ(bench.read(scaled), numbers(128, [](int i) { return i % 2 * 2 * i; }));
    FusedMulsCast(scaled, wide, 2.0F, all);
    EXPECT_EQ(bench.read(scaled), numbers(128, [](int i) { return i % 2 == 0 ? 2 * i + 2 : 0; }));

    RegTensor<int64_t, RegTraitNumTwo> pair;
    Cast<int64_t, float, kTrait<RegLayout::ZERO>>(pair, wide, all);
    EXPECT_EQ(bench.read(pair), bench.read(wide));
  });
}

// A template, since kernels keep their traits as locals of templates.
template <int = 0>
void check_saturation(Bench& bench) {
  const MaskReg all = CreateMask<float>();
  const auto large = bench.holding<float>(Numbers(64, -70000.5));
  RegTensor<int16_t> whole;
  RegTensor<half> real;
  Cast<int16_t, float, kTrait<RegLayout::ZERO>>(whole, large, all);
  Cast<half, float, kTrait<RegLayout::ZERO>>(real, large, all);
  EXPECT_EQ(bench.read(whole)[0], -32768);
  EXPECT_EQ(bench.read(real)[0], -65504);
  static constexpr CastTrait kLoose = {RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::ZEROING,
                                       RoundMode::CAST_FLOOR};
  Cast<int16_t, float, kLoose>(whole, large, all);
  Cast<half, float, kLoose>(real, large, all);
  EXPECT_EQ(bench.read(whole)[0], 65536 - 70001);
  EXPECT_EQ(bench.read(real)[0], -INFINITY);
}

TEST(RegisterCast, SaturatesOrWraps) { on_bench(check_saturation<>); }

// `codes` are those of `values`, which round to `rounded`.
template <class Small>
void check_eight_bits(Numbers values, const Numbers& codes, const Numbers& rounded) {
  values.resize(64, values[0]);
  on_bench([&](Bench& bench) {
    const MaskReg all = CreateMask<float>();
    RegTensor<Small> small;
    RegTensor<float> back;
    Cast<Small, float, kTrait<RegLayout::ZERO>>(small, bench.holding<float>(values), all);
    Cast<float, Small, kTrait<RegLayout::ZERO>>(back, small, all);
    const Numbers got_codes = bench.read(reinterpret_cast<RegTensor<uint32_t>&>(small));
    const Numbers got = bench.read(back);
    EXPECT_EQ(Numbers(got_codes.begin(), got_codes.begin() + codes.size()), codes);
    EXPECT_EQ(Numbers(got.begin(), got.begin() + rounded.size()), rounded);
  });
}

// The codes follow from each format's fields, by hand.
TEST(RegisterCast, KnowsTheSmallFloats) {
  check_eight_bits<fp8_e4m3fn_t>({1, -1.0625, 1.1875, 0x1p-9, 1000}, {0x38, 0xB8, 0x3A, 1, 0x7E},
                                 {1, -1, 1.25, 0x1p-9, 448});
  check_eight_bits<fp8_e5m2_t>({1, 1.4, -0x1p-16, 1e6}, {0x3C, 0x3E, 0x81, 0x7B},
                               {1, 1.5, -0x1p-16, 57344});
  check_eight_bits<fp8_e8m0_t>({1, 0.25, 1100}, {127, 125, 137}, {1, 0.25, 1024});
  check_eight_bits<hifloat8_t>({1, -1.13, 0, 1e6}, {0x08, 0x89, 0, 0x6E}, {1, -1.125, 0, 32768});

  on_bench([](Bench& bench) {
    constexpr double kValues[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    const auto value = [&](int i) { return kValues[i % 8] * (i % 16 < 8 ? 1 : -1); };
    const MaskReg all = CreateMask<uint8_t>();
    RegTensor<fp4x2_e2m1_t> small;
    Cast<fp4x2_e2m1_t, bfloat16_t, kTrait<RegLayout::ZERO>>(
        small, bench.holding<bfloat16_t>(numbers(128, value)), all);
    EXPECT_EQ(bench.read(reinterpret_cast<RegTensor<uint32_t>&>(small)),
              numbers(64, [](int i) { return 2 * i % 16 + 16 * ((2 * i + 1) % 16); }));
    RegTensor<bfloat16_t> back;
    Cast<bfloat16_t, fp4x2_e1m2_t, kTrait<RegLayout::ZERO>>(
        back, reinterpret_cast<RegTensor<fp4x2_e1m2_t>&>(small), all);
    EXPECT_EQ(bench.read(back),
              numbers(128, [](int i) { return i % 8 * (i % 16 < 8 ? 0.25 : -0.25); }));
  });
}

}  // namespace
}  // namespace foothill::test
