#include "base/interval_map.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace foothill {
namespace {

TEST(IntervalMap, AgreesWithAnArrayAndMergesEqualNeighbours) {
  constexpr int kAbsent = -1;
  std::array<int, 64> expected{};
  expected.fill(kAbsent);
  IntervalMap<int> map;
  std::mt19937 random(1);
  for (int step = 0; step < 5000; ++step) {
    const uint64_t begin = random() % expected.size();
    const uint64_t end = begin + random() % (expected.size() - begin + 1);
    const bool erases = random() % 4 == 0;
    if (erases) {
      map.erase(begin, end);
    } else {
      map.update(begin, end, [](uint64_t, uint64_t, int& value) { value = (value + 1) % 3; });
    }
    for (uint64_t i = begin; i < end; ++i)
      expected[i] = erases ? kAbsent : (std::max(expected[i], 0) + 1) % 3;

    std::array<int, 64> found{};
    found.fill(kAbsent);
    map.for_each(0, found.size(), [&](uint64_t first, uint64_t last, int value) {
      ASSERT_TRUE(first == 0 || found[first - 1] != value) << "step " << step;
      std::fill(found.begin() + first, found.begin() + last, value);
    });
    ASSERT_EQ(found, expected) << "step " << step;
    const uint64_t first = random() % (expected.size() - 3);
    ASSERT_EQ(map.is_uniform(first, first + 3), expected[first] != kAbsent &&
                                                    expected[first] == expected[first + 1] &&
                                                    expected[first] == expected[first + 2])
        << "step " << step;
  }
}

}  // namespace
}  // namespace foothill
