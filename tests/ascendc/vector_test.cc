#include <bit>
#include <cmath>
#include <numeric>

#include "support/kernel_session.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(Vector, ArithmeticOnEachType) {
  const auto check = [](auto type) {
    using T = decltype(type);
    constexpr int kCount = 1100;  // More than one chunk, with a ragged end.
    const auto x = [](int i) { return i % 41 - 20; };
    const auto y = [](int i) { return i % 7 - 3; };
    Locals locals;
    const auto a = locals.of<T>(numbers(kCount, x));
    const auto b = locals.of<T>(numbers(kCount, y));
    const auto c = locals.filled<T>(kCount + 4, 99);
    const auto expect = [&](const auto& formula) {
      EXPECT_EQ(values_of(c),
                numbers(kCount + 4, [&](int i) { return i < kCount ? formula(x(i), y(i)) : 99; }));
    };
    Add(c, a, b, kCount);
    expect(std::plus());
    Sub(c, a, b, kCount);
    expect(std::minus());
    Mul(c, a, b, kCount);
    expect(std::multiplies());
    Max(c, a, b, kCount);
    expect([](int p, int q) { return std::max(p, q); });
    Min(c, a, b, kCount);
    expect([](int p, int q) { return std::min(p, q); });
    Adds(c, a, 3U, kCount);
    expect([](int p, int) { return p + 3; });
    Muls<T>(c, a, -1.0, kCount);
    expect([](int p, int) { return -p; });
    Maxs(c, a, 2, kCount);
    Mins(c, c, 5, kCount);
    expect([](int p, int) { return std::clamp(p, 2, 5); });
  };
  on_cores(1, [&] {
    check(float{});
    check(half{});
    check(int16_t{});
    check(int32_t{});
  });
}

TEST(Vector, FunctionsOfReals) {
  on_cores(1, [] {
    const Numbers x = {0.25, 0.5, 1, 1.5, 2.5, 3, 7.75, 9};
    Locals locals;
    const auto a = locals.of<float>(x);
    const auto negative = locals.of<float>(numbers(8, [&](int i) { return -x[i]; }));
    const auto c = locals.empty<float>(8);
    const auto tmp = locals.empty<uint8_t>(64);
    const auto expect = [&](const char* name, double (*formula)(double)) {
      const Numbers found = values_of(c);
      for (int i = 0; i < 8; ++i)
        EXPECT_FLOAT_EQ(found[i], formula(x[i])) << name << " of " << x[i];
    };
#define CHECK_CALL(call, formula) \
  call;                           \
  expect(#call, [](double v) -> double { return formula; })
    CHECK_CALL(Abs(c, negative, 8), v);
    CHECK_CALL(Exp(c, a, 8), std::exp(v));
    CHECK_CALL(Ln(c, a, 8), std::log(v));
    CHECK_CALL(Sqrt(c, a, 8), std::sqrt(v));
    CHECK_CALL(Relu(c, negative, 8), 0 * v);
    CHECK_CALL(LeakyRelu(c, negative, 0.25, 8), -v / 4);
    CHECK_CALL(Div(c, a, negative, 8), -1 + 0 * v);
    CHECK_CALL(Axpy(c, a, 2, 8), 2 * v - 1);
    CHECK_CALL(MulAddDst(c, a, a, 8), v * v + 2 * v - 1);
    CHECK_CALL(AddRelu(c, c, negative, 8), std::max(0.0, v * v + v - 1));
    CHECK_CALL(SubRelu(c, a, locals.filled<float>(8, 1), 8), std::max(0.0, v - 1));
    CHECK_CALL(FusedMulAdd(c, a, negative, 8), v * std::max(0.0, v - 1) - v);
    CHECK_CALL(FusedMulAddRelu(c, a, a, 8), std::max(0.0, v * v * (std::max(0.0, v - 1) - 1) + v));
    CHECK_CALL(Sin(c, a), std::sin(v));
    CHECK_CALL(Cos(c, a, tmp), std::cos(v));
    CHECK_CALL(Floor(c, negative, tmp, 8), -std::ceil(v));
    CHECK_CALL(Round(c, a, 8), v - std::remainder(v, 1));
    CHECK_CALL(Sigmoid(c, a, 8), 0.5 + std::tanh(v / 2) / 2);
    CHECK_CALL(Tanh(c, a, 8), std::tanh(v));
    CHECK_CALL(Erf(c, a, 8), std::erf(v));
    CHECK_CALL(Log(c, a, 8), std::log(v));
    CHECK_CALL(Power(c, a, a, 8), std::pow(v, v));
    CHECK_CALL(Power(c, a, 3, 8), v * v * v);
    CHECK_CALL(Power(c, 2, a), std::exp2(v));
    CHECK_CALL(ClampMax(c, a, 2, 8), std::min(v, 2.0));
    CHECK_CALL(ClampMin(c, a, tmp, 2, 8), std::max(v, 2.0));
    CHECK_CALL((SwiGLU<float, false>(c, negative, a, 0.5F, 8)), -v * v / (1 + std::exp(-v / 2)));
#undef CHECK_CALL
  });
}

TEST(Vector, HalfRoundsEachResultAndIntegersWrap) {
  on_cores(1, [] {
    Locals locals;
    const auto h = locals.of<half>(Numbers{2048, 2050, 65504});
    Adds(h, h, 1, 2);
    Muls(h[0], h, 1, 2);
    EXPECT_EQ(values_of(h), (Numbers{2048, 2052, 65504}));
    const auto wide = locals.filled<float>(3, 0.5);
    MulAddDst(wide, h, h, 3);
    EXPECT_EQ(values_of(wide)[0], 2048 * 2048 + 0.5);
    // 683 * 3 is 2049, which ties to 2048.
    const auto sum = locals.filled<half>(1, -2048);
    Axpy(sum, locals.filled<half>(1, 683), 3, 1);
    EXPECT_EQ(values_of(sum)[0], 0);
    const auto s = locals.of<int16_t>(Numbers{32767, -8});
    Adds(s, s, 1, 1);
    ShiftRight(s, s, 2, 2);
    EXPECT_EQ(values_of(s), (Numbers{-8192, -2}));
    const auto u = locals.of<uint16_t>(Numbers{0xF00F, 0x00FF});
    const auto v = locals.of<uint16_t>(Numbers{0x3C3C, 0x0F0F});
    const auto w = locals.empty<uint16_t>(2);
    And(w, u, v, 2);
    EXPECT_EQ(values_of(w), (Numbers{0x300C, 0x000F}));
    Or(w, u, v, 2);
    EXPECT_EQ(values_of(w), (Numbers{0xFC3F, 0x0FFF}));
    Not(w, u, 2);
    ShiftLeft(w, w, 4, 2);
    EXPECT_EQ(values_of(w), (Numbers{0xFF00, 0xF000}));
  });
}

TEST(Vector, RepeatsFollowStridesAndMasks) {
  on_cores(1, [] {
    Locals locals;
    const auto a = locals.of<float>(counting(512));
    const auto b = locals.of<float>(counting(64, 1000));
    const auto c = locals.filled<float>(256, -1);
    // Every other block of a, and one block of b for all.
    Add(c, a, b, 20, 3, {1, 2, 0, 8, 16, 1});
    EXPECT_EQ(values_of(c), numbers(256, [](int i) {
                const int repeat = i / 64;
                const int lane = i % 64;
                return repeat < 3 && lane < 20 ? (repeat * 128 + lane / 8 * 16 + lane % 8) +
                                                     (1000 + repeat * 8 + lane % 8)
                                               : -1;
              }));

    // Each repeat sees what the one before wrote.
    Duplicate(c, 0, 64);
    Add(c, a, c, 64, 8, {1, 1, 1, 0, 8, 0});
    EXPECT_EQ(values_of(c, 64), numbers(64, [](int i) { return 8 * i + 64 * 28; }));

    const auto h = locals.filled<half>(256, 7);
    uint64_t mask[2] = {0b1011, uint64_t{1} << 63};
    Duplicate(h, 1, mask, 2, 1, 8);
    EXPECT_EQ(values_of(h), numbers(256, [](int i) {
                return i % 128 < 2 || i % 128 == 3 || i % 128 == 127 ? 1 : 7;
              }));

    Copy(c, a, 16, 2, {2, 1, 1, 2});
    EXPECT_EQ(values_of(c, 32),
              numbers(32, [](int i) { return i % 8 + (i / 8 % 2) * 16 + i / 16 * 8; }));
  });
}

TEST(Vector, TheCoreKeepsAMask) {
  on_cores(1, [] {
    Locals locals;
    const auto c = locals.filled<float>(192, 0);
    SetVectorMask<float>(0, 0b101);
    Adds<float, false>(c, c, 1, MASK_PLACEHOLDER, 2, {});
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(0, 70);
    Adds<float, false>(c, c, 10, MASK_PLACEHOLDER, 1, {});
    Adds(c, c, 0, 8);  // A count form puts the full mask back.
    Adds<float, false>(c[128], c[128], 100, MASK_PLACEHOLDER, 1, {});
    EXPECT_EQ(values_of(c), numbers(192, [](int i) {
                return i >= 128 ? 100 : (i % 64 == 0 || i % 64 == 2 ? 1 : 0) + (i < 70 ? 10 : 0);
              }));
  });
}

TEST(Vector, CompareAndSelect) {
  on_cores(1, [] {
    Locals locals;
    const auto x = [](int i) { return i == 5 ? NAN : i % 3; };
    const auto a = locals.of<float>(numbers(128, x));
    const auto ones = locals.filled<float>(128, 1);
    const auto index = locals.of<float>(counting(128));
    const auto bits = locals.empty<uint8_t>(16);
    const auto c = locals.empty<float>(128);
    const auto check = [&](CMPMODE mode, const auto& test) {
      const auto bit = [&](int i) { return test(x(i), 1.0F); };
      const Numbers expected = numbers(16, [&](int byte) {
        int value = 0;
        for (int i = 0; i < 8; ++i) value |= (bit(8 * byte + i) ? 1 : 0) << i;
        return value;
      });
      Compare(bits, a, ones, mode, 128);
      EXPECT_EQ(values_of(bits), expected);
      CompareScalar(bits, a, 1, mode, 64, 2, {});
      EXPECT_EQ(values_of(bits), expected);
      Select(c, bits, index, ones, SELMODE::VSEL_TENSOR_TENSOR_MODE, 128);
      EXPECT_EQ(values_of(c), numbers(128, [&](int i) { return bit(i) ? i : 1; }));
      Select(c, bits.ReinterpretCast<uint32_t>(), index, -2, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64,
             2, {});
      EXPECT_EQ(values_of(c), numbers(128, [&](int i) { return bit(i) ? i : -2; }));
      Select(c, bits, index, ones, SELMODE::VSEL_CMPMASK_SPR, 128);
      EXPECT_EQ(values_of(c), numbers(128, [&](int i) { return bit(i % 64) ? i : 1; }));
    };
    check(CMPMODE::LT, std::less());
    check(CMPMODE::GT, std::greater());
    check(CMPMODE::EQ, std::equal_to());
    check(CMPMODE::LE, std::less_equal());
    check(CMPMODE::GE, std::greater_equal());
    check(CMPMODE::NE, std::not_equal_to());

    // As floats these would be equal.
    CompareScalar(bits, locals.of<int32_t>(counting(64, 1 << 30)), (1 << 30) + 9, CMPMODE::EQ, 64);
    EXPECT_EQ(values_of(bits, 3), (Numbers{0, 2, 0}));
  });
}

TEST(Vector, Reductions) {
  on_cores(1, [] {
    Locals locals;
    const Numbers x = numbers(192, [](int i) { return i * 37 % 101; });
    const auto sum = [&](int first, int count) {
      return std::accumulate(&x[first], &x[first] + count, 0.0);
    };
    const auto largest = [&](int first, int count) {
      return std::max_element(&x[first], &x[first] + count);
    };
    const auto a = locals.of<float>(x);
    const auto c = locals.filled<float>(96, -1);
    const auto work = locals.empty<float>(8);
    const auto index_at = [&](int place) {
      return values_of(c.ReinterpretCast<uint32_t>())[place];
    };

    ReduceSum(c[1], a, work, 150);
    EXPECT_EQ(values_of(c, 3), (Numbers{-1, sum(0, 150), -1}));
    ReduceSum(c, a, work, 10, 2, 16);
    EXPECT_EQ(values_of(c)[0], sum(0, 10) + sum(128, 10));
    ReduceMax(c, a, work, 192, true);  // 100 is at both 30 and 131.
    EXPECT_EQ(values_of(c)[0], 100);
    EXPECT_EQ(index_at(1), 30);
    ReduceMin(c, a[8], work, 184, true);
    EXPECT_EQ(index_at(1), 101 - 8);

    WholeReduceSum(c, a, 64, 3, 1, 1, 8);
    EXPECT_EQ(values_of(c, 3), (Numbers{sum(0, 64), sum(64, 64), sum(128, 64)}));
    WholeReduceMax(c, a, 20, 2, 2, 1, 8);
    EXPECT_EQ(values_of(c)[4], *largest(64, 20));
    EXPECT_EQ(index_at(5), largest(64, 20) - &x[64]);
    WholeReduceMax(c, a, 20, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
    EXPECT_EQ(values_of(c, 2), (Numbers{*largest(0, 20), *largest(64, 20)}));
    BlockReduceSum(c, a, 3, 64, 1, 1, 8);
    EXPECT_EQ(values_of(c, 24), numbers(24, [&](int i) { return sum(8 * i, 8); }));
    BlockReduceMax(c, a, 1, 64, 1, 2, 8);
    EXPECT_EQ(values_of(c, 8), numbers(8, [&](int i) { return *largest(16 * i, 8); }));
    PairReduceSum(c, a, 3, 64, 1, 1, 8);
    EXPECT_EQ(values_of(c), numbers(96, [&](int i) { return sum(2 * i, 2); }));

    Sum(c, a, {4, 16, 11});
    EXPECT_EQ(values_of(c, 4), numbers(4, [&](int i) { return sum(16 * i, 11); }));
    const uint32_t shape[] = {3, 13};
    ReduceMax<float, Pattern::Reduce::AR>(c, a, work.ReinterpretCast<uint8_t>(), shape, true);
    EXPECT_EQ(values_of(c, 3), numbers(3, [&](int i) { return *largest(16 * i, 13); }));
    ReduceSum<float, Pattern::Reduce::RA>(c, a, shape, true);
    EXPECT_EQ(values_of(c, 13), numbers(13, [&](int i) { return x[i] + x[16 + i] + x[32 + i]; }));

    // One after another, half would stop at 2048.
    const auto ones = locals.filled<half>(4096, 1);
    ReduceSum(ones, ones, ones, 4096);
    EXPECT_EQ(values_of(ones)[0], 4096);
  });
}

TEST(Vector, Rearranging) {
  on_cores(1, [] {
    Locals locals;
    const auto a = locals.empty<float>(128);
    const auto c = locals.empty<float>(128);
    ArithProgression(a, 1.5, -2, 3);
    EXPECT_EQ(values_of(a, 3), (Numbers{1.5, -0.5, -2.5}));
    CreateVecIndex(a, 0, 128);
    EXPECT_EQ(values_of(a), counting(128));

    Gather(c, a, locals.of<uint32_t>(Numbers{400, 0, 12}), 8, 3);
    EXPECT_EQ(values_of(c, 3), (Numbers{102, 2, 5}));

    uint64_t kept = 0;
    GatherMask(c, a, 2, false, 0, {1, 2, 8, 0}, kept);
    EXPECT_EQ(values_of(c, kept), numbers(64, [](int i) { return 2 * i + 1; }));
    GatherMask(c, a, 5, true, 11, {1, 1, 0, 0}, kept);
    EXPECT_EQ(values_of(c, kept), (Numbers{2, 6, 10}));
    GatherMask(c, a, locals.of<uint32_t>(Numbers{0b1001, 0b10}), false, 0, {1, 2, 8, 0}, kept);
    EXPECT_EQ(values_of(c, kept), (Numbers{0, 3, 33, 64, 67, 97}));

    Brcb(c, a, 2, {1, 8});
    EXPECT_EQ(values_of(c), numbers(128, [](int i) { return i >> 3; }));
    const uint32_t whole[] = {3, 5};
    const uint32_t column[] = {3, 1};
    const uint32_t row[] = {1, 5};
    BroadCast<float, 2, 1>(c, a, whole, column);
    EXPECT_EQ(values_of(c, 15), (Numbers{0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2}));
    Broadcast<float, 2, 0>(c, a, whole, row, locals.empty<uint8_t>(32));
    EXPECT_EQ(values_of(c, 15), numbers(15, [](int i) { return i % 5; }));
  });
}

TEST(Vector, SortGoesDownAndKeepsIndices) {
  on_cores(1, [] {
    Locals locals;
    const auto values = locals.of<half>(numbers(64, [](int i) { return i * 27 % 64; }));
    const auto indices = locals.of<uint32_t>(counting(64));
    const auto sorted = locals.empty<half>(GetSortLen<half>(64));
    const auto tmp = locals.empty<half>(GetSortLen<half>(64));
    LocalTensor<half> prepared;
    Concat(prepared, values, tmp, 4);
    Sort<half, true>(sorted, prepared, indices, tmp, 2);
    Extract(values, indices, sorted, 2);
    EXPECT_EQ(values_of(values), numbers(64, [](int i) { return 63 - i; }));
    EXPECT_EQ(values_of(indices),
              numbers(64, [](int i) { return (63 - i) * 19 % 64; }));  // 27 * 19 = 1

    Sort32(sorted, locals.of<half>(counting(64)), indices, 2);
    Extract(values, indices, sorted, 2);
    EXPECT_EQ(values_of(values), numbers(64, [](int i) { return i ^ 31; }));
  });
}

}  // namespace
}  // namespace foothill::test
