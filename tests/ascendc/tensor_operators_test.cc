#include <functional>

#include "support/kernel_checks.h"

namespace foothill::test {
namespace {

using namespace AscendC;

TEST(TensorOperators, ArithmeticFillsTheDestination) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<float>(counting(32, 1));
    const auto b = locals.filled<float>(24, 4);
    const auto whole = locals.filled<float>(24, -1);
    auto c = whole;
    c.SetSize(16);
    const auto expect = [&](const auto& formula) {
      EXPECT_EQ(values_of(whole),
                numbers(24, [&](int i) { return i < 16 ? formula(i + 1.0, 4.0) : -1; }));
    };
    c = a + b;
    expect(std::plus());
    c = a - b;
    expect(std::minus());
    c = a * b;
    expect(std::multiplies());
    c = a / b;
    expect(std::divides());
    whole[16] = a[8] + b;
    EXPECT_EQ(values_of(whole[16]), counting(8, 13));
    c = a;
    EXPECT_EQ(c.GetSize(), 32U);

    const auto x = locals.of<uint16_t>(Numbers{0xF00F, 0x00FF});
    const auto y = locals.of<uint16_t>(Numbers{0x3C3C, 0x0F0F});
    const auto z = locals.empty<uint16_t>(2);
    z = x & y;
    EXPECT_EQ(values_of(z), (Numbers{0x300C, 0x000F}));
    z = x | y;
    EXPECT_EQ(values_of(z), (Numbers{0xFC3F, 0x0FFF}));
  });
}

TEST(TensorOperators, ComparisonsGiveABitForEachSourceElement) {
  with_locals([](Locals& locals) {
    const auto a = locals.of<float>(numbers(64, [](int i) { return i % 8; }));
    const auto b = locals.filled<float>(128, 3);
    const auto bits = locals.filled<uint8_t>(64, 0x55);
    const auto expect = [&](int byte) {
      EXPECT_EQ(values_of(bits), numbers(64, [&](int i) { return i < 8 ? byte : 0x55; }));
    };
    bits = a < b;
    expect(0b00000111);
    bits = a <= b;
    expect(0b00001111);
    bits = a > b;
    expect(0b11110000);
    bits = a >= b;
    expect(0b11111000);
    bits = a == b;
    expect(0b00001000);
    bits = a != b;
    expect(0b11110111);
  });
}

TEST(TensorOperators, MasksOfBytesCombineInPairs) {
  with_locals([](Locals& locals) {
    const auto x = locals.filled<uint8_t>(32, 0b1100);
    const auto y = locals.filled<uint8_t>(32, 0b1010);
    const auto z = locals.filled<uint8_t>(32, 1);
    z = x | y;
    And(z, x, y, 4);
    Not(z, z, 1);
    EXPECT_EQ(values_of(z), numbers(32, [](int i) {
                return i < 2 ? 0xF7 : i < 8 ? 0b1000 : 0b1110;
              }));
  });
}

}  // namespace
}  // namespace foothill::test
