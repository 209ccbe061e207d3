#include "base/range_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace foothill {
namespace {

std::vector<AddressRange> runs_of(const std::vector<bool>& is_in) {
  std::vector<AddressRange> runs;
  for (size_t i = 0; i < is_in.size(); ++i) {
    if (!is_in[i]) continue;
    if (runs.empty() || runs.back().end != i) runs.push_back({i, i});
    ++runs.back().end;
  }
  return runs;
}

TEST(RangeSet, AgreesWithAFlagForEachAddress) {
  std::mt19937 random(7);
  std::vector<bool> is_in(120);
  RangeSet set;
  for (int step = 0; step < 3000; ++step) {
    const size_t begin = random() % 100;
    const AddressRange range{begin, begin + random() % 20};
    const auto first = is_in.begin() + range.begin;
    ASSERT_EQ(set.remove(range), std::count(first, first + range.size(), true)) << step;
    const bool adds = random() % 2 == 0;
    if (adds) set.add(range);
    std::fill_n(first, range.size(), adds);

    const size_t wanted = 1 + random() % 20;
    AddressRange best;
    size_t longest = 0;
    for (const AddressRange run : runs_of(is_in)) {
      ASSERT_EQ(set.around(run.begin), run) << step;
      ASSERT_EQ(set.around(run.end - 1), run) << step;
      ASSERT_TRUE(set.around(run.end).empty()) << step;
      if (run.size() >= wanted && (best.empty() || run.size() < best.size())) best = run;
      longest = std::max(longest, run.size());
    }
    ASSERT_EQ(set.smallest_holding(wanted), best) << step;
    ASSERT_EQ(set.largest().size(), longest) << step;
    ASSERT_EQ(set.bytes(), std::count(is_in.begin(), is_in.end(), true)) << step;
  }
}

}  // namespace
}  // namespace foothill
