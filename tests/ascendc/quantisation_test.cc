#include <algorithm>
#include <bit>
#include <cmath>

#include "support/kernel_checks.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(Narrowing, ComputesThenRoundsAndSaturates) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<half>(Numbers{1.25, 100, -100, 3.5});
    const auto b = locals.of<half>(Numbers{2, 50, 2, 1});
    const auto c = locals.empty<int8_t>(4);
    const auto u = locals.empty<uint8_t>(4);
    MulCast(c, a, b, 4);
    EXPECT_EQ(values_of(c), (Numbers{2, 127, -128, 4}));
    MulCast(u, a, b, 4, 1, {1, 1, 1, 4, 8, 8});
    EXPECT_EQ(values_of(u), (Numbers{2, 255, 0, 4}));
    AddReluCast(c, a, b, 4);
    EXPECT_EQ(values_of(c), (Numbers{3, 127, 0, 4}));
    const auto h = locals.empty<half>(2);
    SubReluCast(h, locals.of<float>(Numbers{2052, 1}), locals.of<float>(Numbers{1, 2}), 2);
    EXPECT_EQ(values_of(h), (Numbers{2052, 0}));

    const auto x = locals.of<int32_t>(Numbers{(1 << 25) + 3, -8});
    const auto y = locals.of<int32_t>(Numbers{-(1 << 25), 4});
    SetDeqScale(half(0.5));
    AddDeqRelu(h, x, y, 2);
    EXPECT_EQ(values_of(h), (Numbers{1.5, 0}));
    AddDeqRelu<true>(h, y[0], y, 2, 1, {});
    EXPECT_EQ(values_of(h), (Numbers{0, 4}));
    CastDeq(h, locals.of<int32_t>(Numbers{7, -2}), 2);
    EXPECT_EQ(values_of(h), (Numbers{3.5, -1}));
  });
}

TEST(Narrowing, CastDeqFillsHalfOfEachBlock) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<int16_t>(numbers(32, [](int i) { return 20 * i - 300; }));
    const auto c = locals.filled<int8_t>(64, 1);
    SetDeqScale(0.5F, -3, true);
    CastDeq<int8_t, int16_t, false, false>(c, a, 32);
    const auto low = [](int i) { return std::clamp(10 * (i / 32 * 16 + i % 16) - 153, -128, 127); };
    EXPECT_EQ(values_of(c), numbers(64, [&](int i) { return i % 32 < 16 ? low(i) : 1; }));

    float scales[16];
    int16_t offsets[16];
    bool signs[16];
    for (int16_t i = 0; i < 16; ++i) {
      scales[i] = i % 2 == 0 ? 0.25F : -0.25F;
      offsets[i] = i;
      signs[i] = i < 8;
    }
    SetDeqScale(locals.empty<uint64_t>(16), {scales, offsets, signs});
    CastDequant(c, a, 16, 1, {});
    EXPECT_EQ(values_of(c[16], 16), numbers(16, [](int i) {
                return std::max((5 * i - 75) * (i % 2 == 0 ? 1 : -1) + i, i < 8 ? -128 : 0);
              }));
  });
}

TEST(Scaling, QuantisesByTensorOrByColumn) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<half>(counting(64, -32));
    const auto c = locals.empty<int8_t>(64);
    const auto rounded = [](double x) { return std::clamp(std::nearbyint(x), -128.0, 127.0); };
    AscendQuant(c, a, 4.5F, 1.0F, 64);
    EXPECT_EQ(values_of(c), numbers(64, [&](int i) { return rounded((i - 32) * 4.5 + 1); }));
    const auto scales = locals.of<half>(numbers(32, [](int i) { return i / 4.0; }));
    AscendQuant(c, a, locals.empty<uint8_t>(32), scales, half(2));
    EXPECT_EQ(values_of(c),
              numbers(64, [&](int i) { return rounded((i - 32) * (i % 32) / 4.0 + 2); }));
    AscendQuant(c, a, scales, scales, 16, 16, 64);
    EXPECT_EQ(values_of(c), numbers(64, [&](int i) { return rounded((i - 31) * (i % 16) / 4.0); }));
  });
}

TEST(Scaling, DequantisesRows) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<int32_t>(counting(16));
    const auto scales = locals.of<float>(counting(8, 1));
    const auto c = locals.filled<float>(16, -1);
    AscendDequant(c, a, scales, {2, 8, 5});
    EXPECT_EQ(values_of(c), numbers(16, [](int i) { return i % 8 < 5 ? i * (i % 8 + 1) : -1; }));
    AscendDequant(c, a, scales, DequantParams{1, 16, 8});
    EXPECT_EQ(values_of(c), numbers(16, [](int i) { return i * (i % 8 + 1); }));
    AscendDequant(c, a, 0.5F, {2, 8, 8});
    EXPECT_EQ(values_of(c), numbers(16, [](int i) { return i / 2.0; }));

    // Each row of half takes a whole block.
    const auto h = locals.filled<half>(32, -1);
    AscendDequant(h, a, locals.filled<uint64_t>(8, std::bit_cast<uint32_t>(3.0F)));
    EXPECT_EQ(values_of(h),
              numbers(32, [](int i) { return i % 16 < 8 ? 3 * (i / 16 * 8 + i % 16) : -1; }));
  });
}

TEST(Scaling, AntiQuantisesByChannelOrByGroup) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<int8_t>(counting(128, -64));
    const auto c = locals.empty<half>(128);
    const auto f = locals.of<half>(counting(64));
    AscendAntiQuant<int8_t, half, false>(c, a, half(1), half(2), 4);
    EXPECT_EQ(values_of(c), numbers(128, [](int i) { return (i - 63) * 2; }));
    // Four rows of 32, in two groups.
    AscendAntiQuant<int8_t, half, false>(c, a, f, locals.filled<half>(32, 3),
                                         locals.empty<uint8_t>(32), 4);
    EXPECT_EQ(values_of(c),
              numbers(128, [](int i) { return (i - 64 + i / 64 * 32 + i % 32) * 3; }));
    AscendAntiQuant<int8_t, half, true>(c, a, f, 32, {0, 0, 4, 1});
    EXPECT_EQ(values_of(c), numbers(128, [](int i) { return (i - 64) * (i / 32); }));

    const auto packed = locals.filled<uint8_t>(32, 0xE3).ReinterpretCast<int4b_t>();
    AscendAntiQuant<int4b_t, half, false>(c, packed, half(0), half(1), 1);
    EXPECT_EQ(values_of(c, 64), numbers(64, [](int i) { return i % 2 == 0 ? 3 : -2; }));
  });
}

TEST(Scaling, DropOutTakesBytesOrBits) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<float>(counting(32));
    const auto c = locals.empty<float>(32);
    const auto bytes = locals.of<uint8_t>(numbers(64, [](int i) { return i % 3 == 0 ? 1 : 0; }));
    DropOut(c, a, bytes, 0.25F, {2, 16, 32});
    EXPECT_EQ(values_of(c),
              numbers(32, [](int i) { return (i / 16 * 32 + i % 16) % 3 == 0 ? 4 * i : 0; }));
    DropOut<float, false, 3>(c, a, locals.of<uint8_t>(Numbers{1, 2, 4, 8}),
                             locals.empty<uint8_t>(32), 0.5F, {2, 16, 2});
    EXPECT_EQ(values_of(c), numbers(32, [](int i) { return i % 9 == 0 ? 2 * i : 0; }));
  });
}

}  // namespace
}  // namespace foothill::test
