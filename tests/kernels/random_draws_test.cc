// No tensor is long enough to reach the high bits of a block's number, so this calls the kernel.
#include "kernels/random_draws.h"

#include <gtest/gtest.h>

#include <array>

#include "support/simd_target.h"

namespace foothill::test {
namespace {

std::array<uint64_t, 2> block_of(RandomStream stream, uint64_t number) {
  constexpr uint64_t kBlocks = kDrawGroup / 2;
  std::array<uint64_t, kDrawGroup> draws{};
  random_kernels().draw(stream, static_cast<int64_t>(number / kBlocks), 1, draws.data());
  return {draws[number % kBlocks * 2], draws[number % kBlocks * 2 + 1]};
}

// D. E. Shaw Research publishes these with Random123. Here two words are joined, the first one low.
TEST(RandomDraws, AreTheKnownAnswersOfPhilox) {
  using Block = std::array<uint64_t, 2>;
  EXPECT_EQ(block_of({0, 0}, 0), (Block{0xe169c58d6627e8d5, 0x9b00dbd8bc57ac4c}));
  EXPECT_EQ(block_of({UINT64_MAX, UINT64_MAX}, UINT64_MAX),
            (Block{0x41c83b0e408f276d, 0x6d5451fda20bc7c6}));
  EXPECT_EQ(block_of({0x299f31d0a4093822, 0x0370734413198a2e}, 0x85a308d3243f6a88),
            (Block{0x94fdccebd16cfe09, 0x24126ea15001e420}));
}

}  // namespace
}  // namespace foothill::test
