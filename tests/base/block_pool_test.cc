#include "base/block_pool.h"

#include <gtest/gtest.h>

#include <array>
#include <new>
#include <random>
#include <thread>
#include <vector>

namespace foothill {
namespace {

// Marks its ends, which are what a neighbour's reuse or release would spoil first.
struct MarkedBlock {
  Block block;
  std::byte mark{};

  std::array<std::byte*, 3> marks() const {
    return {block.address, block.address + block.capacity / 2, block.address + block.capacity - 1};
  }

  void check_and_return() const {
    if (block.address == nullptr) return;
    for (const std::byte* place : marks()) EXPECT_EQ(*place, mark);
    return_block(block);
  }
};

void churn(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<MarkedBlock> held(64);
  for (int step = 0; step < 1500; ++step) {
    MarkedBlock& slot = held[random() % held.size()];
    slot.check_and_return();
    const size_t bytes = 1 + random() % (size_t{2} << random() % 25);
    slot = {take_block(bytes, {.allow_huge_pages = step % 8 == 0, .is_clients = step % 3 == 0}),
            static_cast<std::byte>(1 + random() % 255)};
    EXPECT_GE(slot.block.capacity, bytes);
    EXPECT_LT(slot.block.capacity, bytes + (bytes < 65536 ? 512 : 65536));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(slot.block.address) % 512, 0);
    for (std::byte* place : slot.marks()) *place = slot.mark;
  }
  for (const MarkedBlock& slot : held) slot.check_and_return();
}

TEST(BlockPool, BlocksOfAllSizesKeepTheirContents) {
  const std::jthread other(churn, 1);
  churn(2);
}

TEST(BlockPool, AnAbsurdSizeIsRefused) {
  EXPECT_THROW(take_block(SIZE_MAX, true), std::bad_alloc);
  EXPECT_THROW(take_block(size_t{1} << 59, false), std::bad_alloc);
}

}  // namespace
}  // namespace foothill
