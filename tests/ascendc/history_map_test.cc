#include "ascendc/core/history_map.h"

#include <gtest/gtest.h>

#include <random>
#include <tuple>
#include <vector>

namespace foothill::ascendc {
namespace {

using Parts = std::vector<std::tuple<uint64_t, uint64_t, int>>;

Parts parts_of(const std::vector<int>& values, uint64_t begin, uint64_t end) {
  Parts parts;
  for (uint64_t at = begin; at < end; ++at) {
    if (at == begin || values[at] != values[at - 1]) parts.emplace_back(at, at, values[at]);
    ++std::get<1>(parts.back());
  }
  return parts;
}

TEST(HistoryMap, AgreesWithAnArray) {
  constexpr uint64_t kSize = 40'000;
  std::mt19937 random(1);
  std::vector<int> values(kSize);
  HistoryMap<int> map;
  for (int step = 0; step < 3000; ++step) {
    // Most ranges begin and end near the borders of pages.
    const uint64_t begin = random() % 5 * 8192 + random() % 9;
    const uint64_t first = begin - std::min<uint64_t>(begin, random() % 9);
    const uint64_t end = std::min(kSize, first + random() % 8 + (random() % 8 == 0 ? 16380 : 0));
    Parts expected = parts_of(values, first, end);
    Parts seen;
    if (step % 3 == 0) {
      std::erase_if(expected, [](const auto& part) { return std::get<2>(part) == 0; });
      map.for_each(first, end,
                   [&](uint64_t a, uint64_t b, int value) { seen.emplace_back(a, b, value); });
    } else {
      const int added = static_cast<int>(random() % 4);
      const auto changed = [&](int value) { return added == 0 ? 0 : (value + added) % 6; };
      map.update(first, end, [&](uint64_t a, uint64_t b, int& value) {
        seen.emplace_back(a, b, value);
        value = changed(value);
      });
      for (uint64_t at = first; at < end; ++at) values[at] = changed(values[at]);
    }
    ASSERT_EQ(seen, expected) << "at step " << step;
    if (step % 100 != 0) continue;
    map.merge(0, [](int& value) { value = (value + 1) / 2; });
    for (int& value : values) value = (value + 1) / 2;
  }
  map.erase(0, kSize);
  EXPECT_TRUE(map.empty());
}

}  // namespace
}  // namespace foothill::ascendc
